// What the manual's tables say about a stall, checked by running the code that is in them.

import { createRequire } from 'node:module';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../support/run-node';
import { readPage } from './pages';

const require = createRequire(`${root}/`);
const pacer = require('frame-pacer');
const testing = require('frame-pacer/testing');

/** Runs `code` with the package's exports and `names` in scope. */
function run(code, names) {
  const scope = { ...pacer, ...testing, ...names };
  const AsyncFunction = (async () => {}).constructor;
  return new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
}

function virtualTime() {
  const clock = new testing.VirtualClock();
  testing.setDefaultClock(clock);
  onTestFinished(() => testing.setDefaultClock(null));
  return clock;
}

/** The cells of the table row that begins with `start`. */
function rowOf(page, start, nth = 0) {
  const rows = readPage(page).prose.split('\n');
  return rows
    .filter((row) => row.startsWith(`| ${start}`))
    [nth].slice(2, -2)
    .split(' | ');
}

/** Does a job of the README at 50 a second, with a stall from 101 ms to 615. */
async function doJob(job) {
  const clock = virtualTime();
  const seen = { times: [], frames: [], renders: [] };
  const note = (frame) => {
    seen.times.push(clock.now());
    seen.frames.push(frame);
  };
  const items = Array.from({ length: 50 }, (_, index) => 20 * index);
  const window = {
    requestAnimationFrame(callback) {
      clock.schedule(20 * Math.floor(clock.now() / 20 + 1), () => callback(clock.now()));
    },
  };
  const tool = await run(`return ${rowOf('README.md', `[${job}]`)[1].replaceAll('`', '')}`, {
    fps: 50,
    tickRate: 50,
    update: note,
    render: () => seen.renders.push(clock.now()),
    window,
    packets: items,
    durationOf: () => 20,
    notes: items,
    timeOf: (item) => item,
    song: new pacer.MediaClock(),
  });
  if (tool.start) tool.start(tool instanceof pacer.FrameLimiter ? note : undefined);
  else run('for await (const item of tool) note(item)', { tool, note });
  clock.schedule(101, () => clock.advance(514));
  await clock.runFor(2000);
  const burst = seen.times.filter((time) => time === 615).length;
  return { ...seen, tool, burst, next: seen.times.find((time) => time > 615) };
}

test.each(['A server tick', 'A game in a page', 'A game in a native window'])(
  '%s makes up for 250 ms of ticks, and drops the rest',
  async (job) => {
    const { burst, renders, tool } = await doJob(job);
    expect(burst).toBe(Math.ceil(250 / 20));
    expect(tool.stats().droppedTicks).toBeGreaterThan(10);
    expect(renders.filter((time) => time === 615)).toHaveLength(job.includes('game') ? 1 : 0);
  },
);

test('an emulator makes up for 250 ms of frames', async () => {
  expect(await doJob('An emulator')).toMatchObject({ burst: Math.floor(250 / 20), next: 620 });
});

test("audio loses no packet, and fills the listener's buffer again", async () => {
  const { times, burst, next } = await doJob('Audio packets');
  expect([times.length, burst, next]).toEqual([50, 4, 635]);
});

test("a song's overdue notes go at once, and the rest keep its time", async () => {
  const { times, frames } = await doJob('A song');
  expect(times).toHaveLength(50);
  expect(times).toEqual(frames.map((due) => (due > 101 && due < 615 ? 615 : due)));
});

test('lights never get two frames within a period', async () => {
  expect(await doJob('Lights with a top rate')).toMatchObject({ burst: 1, next: 635 });
});

test('a capture is told how many pictures to fill in', async () => {
  const { frames, burst } = await doJob('Capture at a constant rate');
  expect([burst, frames.reduce((sum, { skipped }) => sum + skipped + 1, 0)]).toEqual([1, 100]);
});

test('a load generator sends every request', async () => {
  expect((await doJob('A load generator')).times).toHaveLength(100);
});

test('a background job ends, and makes no frame late', async () => {
  const clock = virtualTime();
  const limiter = new pacer.FrameLimiter({ fps: 50 }).start(() => {});
  function* job() {
    for (let step = 0; step < 100; step++) yield clock.advance(3);
    return 'done';
  }
  const code = rowOf('README.md', '[A background job]')[1].replaceAll('`', '');
  const result = run(`return ${code}`, { job: job() });
  await clock.runFor(1000);
  expect([await result, limiter.stats().latenessMs.max]).toEqual(['done', 0]);
});

const timesIn = (row) => row.at(-1).split(', ').map(Number);

test.each(['skip', 'catch-up', 're-anchor'])("a limiter's times under '%s'", async (whenLate) => {
  const clock = virtualTime();
  const times = [];
  new pacer.FrameLimiter({ fps: 60, whenLate }).start(({ count, time }) => {
    times.push(Number(time.toFixed(1)));
    clock.advance(count === 1 ? 45 : 5);
  });
  await clock.runFor(100);
  expect(times.slice(0, 4)).toEqual(timesIn(rowOf('docs/late-frames.md', `\`'${whenLate}'\``)));
});

test.each([
  ["`'catch-up'`, the default", 0, {}],
  ["`'catch-up'` with", 0, { origin: 0 }],
  ["`'skip'`", 1, { whenLate: 'skip' }],
])("pace()'s times under %s", async (start, nth, options) => {
  const clock = virtualTime();
  const times = [];
  const items = pacer.pace([0, 10, 20, 30, 400], { timeOf: (item) => item, ...options });
  run('for await (const _ of items) times.push(now())', { items, times });
  clock.schedule(1, () => clock.advance(299));
  await clock.runFor(1000);
  expect(times).toEqual(timesIn(rowOf('docs/late-frames.md', start, nth)));
});
