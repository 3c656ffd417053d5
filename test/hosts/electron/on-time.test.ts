// The example's own page and simulation, on virtual time, where no host can make a state late.

import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { afterEach, expect, test, vi } from 'vitest';

const require = createRequire(import.meta.url);
const library = require('frame-pacer');
const { VirtualClock } = require('frame-pacer/testing');

const EXAMPLE = '../../../examples/electron';
const STEP_MS = 0.5;
const TRIP_MS = 1;

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  delete process.parentPort;
});

/** Starts the simulation, and returns a way to open its page on a display. */
async function startExample() {
  const clock = new VirtualClock();
  const onVirtualTime = {
    ...library,
    now: () => clock.now(),
    setThreadPriority: () => {},
    SyncedClock: class extends library.SyncedClock {
      constructor(options) {
        super({ ...options, clock });
      }
    },
    GameLoop: class extends library.GameLoop {
      constructor(options) {
        super({ clock, ...options });
      }
    },
  };
  const shown = {};
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  vi.doMock('frame-pacer', () => onVirtualTime);
  vi.doMock(`${EXAMPLE}/page/arena`, () => ({ ageSparks() {}, drawArena() {} }));
  vi.doMock(`${EXAMPLE}/page/controls`, () => ({ watchControls() {} }));
  vi.doMock(`${EXAMPLE}/page/graph`, () => ({ graphIn: () => () => {} }));
  vi.doMock(`${EXAMPLE}/page/dom`, () => ({ setText: (id, text) => (shown[id] = text) }));
  vi.resetModules();
  process.parentPort = new EventEmitter();
  await import(`${EXAMPLE}/simulation`);

  /** Loads the page afresh, and returns what it shows after some seconds. */
  return async function showPage(hz, seconds) {
    const loadedAt = clock.now();
    const pageNow = () => clock.now() - loadedAt;
    let onAnimationFrame: (time: number) => void;
    const page = Object.assign(new EventEmitter(), {
      document: { hidden: false, timeline: { currentTime: 0 } },
      requestAnimationFrame: (callback) => (onAnimationFrame = callback),
    });
    vi.stubGlobal('window', page);
    vi.stubGlobal('document', page.document);
    vi.stubGlobal('addEventListener', page.on.bind(page));
    vi.resetModules();
    await import(`${EXAMPLE}/page/renderer`);

    const inTransit = [];
    const postTo = (receive) => (data) =>
      inTransit.push({ at: pageNow() + TRIP_MS, receive, data });
    const pagePort = { postMessage: postTo((event) => simulationPort.emit('message', event)) };
    const simulationPort = Object.assign(new EventEmitter(), {
      postMessage: postTo((event) => pagePort.onmessage(event)),
      start() {},
      close() {},
    });
    process.parentPort.emit('message', { ports: [simulationPort] });
    page.emit('message', { source: page, ports: [pagePort] });

    const timeline = vi.spyOn(performance, 'now').mockImplementation(pageNow);
    for (let refreshAt = 7; refreshAt < seconds * 1000; refreshAt += 1000 / hz) {
      while (pageNow() < refreshAt) {
        await clock.runFor(STEP_MS);
        while (inTransit[0]?.at <= pageNow()) {
          const { receive, data } = inTransit.shift();
          receive({ data });
        }
      }
      page.document.timeline.currentTime = refreshAt;
      onAnimationFrame(refreshAt);
    }
    timeline.mockRestore();
    return shown;
  };
}

test.each([59.94, 75, 143.86])(
  'at %d Hz the example draws each state on the refresh that it was made for, after a reload too',
  async (hz) => {
    const showPage = await startExample();
    const locked = { '#lock': `${Math.round(hz)} Hz`, '#on-time': '100%' };
    expect(await showPage(hz, 5)).toMatchObject(locked);
    expect(await showPage(hz, 5)).toMatchObject(locked);
  },
);
