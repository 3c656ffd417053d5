// The browser's back end, under a limiter, on a model of a timer that fires only on the OS's ticks.

import { afterEach, expect, test, vi } from 'vitest';

const WINDOWS = 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/156.0.0.0 Safari/537.36';
const LINUX = 'Mozilla/5.0 (X11; Linux x86_64) Chrome/156.0.0.0 Safari/537.36';
const onPower = (charging) => ({ userAgent: WINDOWS, getBattery: async () => ({ charging }) });

afterEach(() => {
  vi.doUnmock('../../../lib/platform/web/globals');
  vi.doUnmock('../../../lib/platform/web/alarms');
});

/** The causes of the misses in 300 frames at 120 fps. `fire` says when a timer set for a time runs. */
async function missesIn(navigator, fire) {
  let time = 0;
  let pending = null;
  const alarm = (firesAt) =>
    class {
      resolutionMs = 1;
      constructor(ring) {
        this.ring = ring;
      }
      set(wanted) {
        pending = { at: firesAt(wanted), ring: this.ring };
      }
      cancel() {
        pending = null;
      }
    };
  vi.resetModules();
  vi.doMock('../../../lib/platform/web/globals', () => ({
    scope: { navigator, document: {} },
    now: () => (time += 0.005),
    isHidden: () => false,
  }));
  vi.doMock('../../../lib/platform/web/alarms', () => ({
    TimeoutAlarm: alarm(fire),
    MessageAlarm: alarm(() => time),
    AtomicsAlarm: { open() {} },
    openSharedCell() {},
  }));
  const { WebBackend } = await import('../../../lib/platform/web/web-backend');
  const { SystemClock } = await import('../../../lib/wait/system-clock');
  const { FrameLimiter } = await import('../../../lib');

  const misses = [];
  const limiter = new FrameLimiter({
    fps: 120,
    spinMs: 0,
    clock: new SystemClock(new WebBackend()),
  });
  limiter.start(({ miss }) => void misses.push(miss));
  while (misses.length < 300) {
    await new Promise(setImmediate);
    const { at, ring } = pending;
    time = Math.max(time, at);
    ring();
  }
  await limiter.stop();
  return [...new Set(misses)].filter(Boolean);
}

const everyEightMs = (time) => Math.ceil(time / 8) * 8;
const lateBy = (ms) => (time) => time + ms;

test.each([
  ['a page', onPower(false)],
  ['a worker', { userAgent: WINDOWS }],
  ['a page that may not ask', { userAgent: WINDOWS, getBattery: () => Promise.reject() }],
])("in %s, Chromium's 8 ms tick on battery makes late wakes", async (_, navigator) => {
  expect(await missesIn(navigator, everyEightMs)).toEqual(['wake']);
});

test.each([
  ['on battery', onPower(false), 12],
  ['on mains power', onPower(true), 6],
  ['on another system', { userAgent: LINUX }, 6],
])('%s, a delay that no tick explains is other work', async (_, navigator, ms) => {
  expect(await missesIn(navigator, lateBy(ms))).toEqual(['blocked']);
});
