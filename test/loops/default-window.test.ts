import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameLimiter, MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { evaluate } from '../support/run-node';

/** Loops so slow that they have no frame in a test. */
const startIdlers = (count, clock, options) =>
  Array.from({ length: count }, () =>
    new FrameLimiter({ fps: 0.001, clock, ...options }).start(() => {}),
  );
const stopAll = (limiters) => Promise.all(limiters.map((limiter) => limiter.stop()));
const capacityOf = (limiter) => limiter.loop.log.capacity;

/** The frames that a loop which starts now has kept, after more than any default window holds. */
async function framesKept(clock, options) {
  const limiter = new FrameLimiter({ fps: 1000, clock, ...options }).start(() => {});
  await clock.runFor(4300);
  await limiter.stop();
  return limiter.history().length;
}

test.each([
  [199, 4096],
  [200, 256],
  [1999, 256],
  [2000, 64],
])(
  'beside %i loops, a new one keeps %i frames, or as many as it asks for',
  async (others, kept) => {
    const clock = new VirtualClock();
    startIdlers(others, clock);
    expect(await framesKept(clock)).toBe(kept);
    expect(await framesKept(clock, { statsWindow: 4096 })).toBe(4096);
  },
);

test('loops that stopped, never started, have a window of their own or another clock do not count', async () => {
  const clock = new VirtualClock();
  await stopAll(startIdlers(300, clock));
  for (let n = 0; n < 300; n++) new FrameLimiter({ fps: 60, clock });
  startIdlers(300, clock, { statsWindow: 10 });
  startIdlers(300, new VirtualClock());
  expect(await framesKept(clock)).toBe(4096);
});

test('loops that are paused, or on derived clocks, do count', async () => {
  const clock = new VirtualClock();
  for (const limiter of startIdlers(100, clock)) limiter.pause();
  for (let n = 0; n < 100; n++) startIdlers(1, new MediaClock({ clock }));
  expect(await framesKept(clock)).toBe(256);
});

test('a blocking loop keeps the full window in a crowd', () => {
  const clock = new VirtualClock();
  startIdlers(300, clock);
  const limiter = new FrameLimiter({ fps: 1000, clock });
  for (let n = 0; n < 4200; n++) limiter.waitSync();
  expect(limiter.history()).toHaveLength(4096);
});

test('a full window survives a crowd, and a short one grows when the crowd has gone', async () => {
  const clock = new VirtualClock();
  const early = new FrameLimiter({ fps: 1000, clock }).start(() => {});
  const crowd = startIdlers(2000, clock);
  const late = new FrameLimiter({ fps: 1000, clock }).start(() => {});
  late.resetStats();
  await clock.runFor(4300);
  expect([early.history().length, late.history().length]).toEqual([4096, 64]);
  await stopAll(crowd);
  await clock.runFor(4300);
  expect(late.history()).toHaveLength(4096);
});

test('however loops come and go, their windows stay within a bound on the total', async () => {
  const boundFor = (loops) =>
    64 * loops + (256 - 64) * Math.min(loops, 2000) + (4096 - 256) * Math.min(loops, 200);
  const waves = fc.array(
    fc.record({ start: fc.nat(1500), keepOneIn: fc.integer({ min: 1, max: 9 }) }),
    {
      maxLength: 4,
    },
  );
  await fc.assert(
    fc.asyncProperty(waves, async (waves) => {
      const clock = new VirtualClock();
      let live = [];
      for (const { start, keepOneIn } of waves) {
        live.push(...startIdlers(start, clock));
        await stopAll(live.filter((_, n) => (n + 1) % keepOneIn !== 0));
        live = live.filter(({ state }) => state !== 'stopped');
        // A few run for long enough to take any growth that they are offered.
        for (const limiter of live.slice(-20)) limiter.fps = 1000;
        await clock.runFor(300);
        for (const limiter of live) limiter.fps = 0.001;
        const total = live.reduce((sum, limiter) => sum + capacityOf(limiter), 0);
        expect(total).toBeLessThanOrEqual(boundFor(live.length));
      }
    }),
    { numRuns: 8 },
  );
});

test('20,000 loops have room for under 120 MB of frames, however long they run', () => {
  const capacities = startIdlers(20_000, new VirtualClock()).map(capacityOf);
  expect(47 * capacities.reduce((sum, frames) => sum + frames)).toBeLessThan(120e6);
});

test('loops that were dropped without stop() leave the count', async () => {
  const windows = await evaluate(
    `const start = () => new pacer.FrameLimiter({ fps: 1 }).start(() => {});
     const newWindow = () => {
       const limiter = start();
       limiter.stop();
       return limiter.loop.log.capacity;
     };
     for (let n = 0; n < 300; n++) start().pause();
     const before = newWindow();
     return (async () => {
       for (let n = 0; n < 200 && newWindow() === before; n++) {
         gc();
         await new Promise((resolve) => setTimeout(resolve, 5));
       }
       return [before, newWindow()];
     })();`,
    { flags: ['--expose-gc'] },
  );
  expect(windows).toEqual([256, 4096]);
});
