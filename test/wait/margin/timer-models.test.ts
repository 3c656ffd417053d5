import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../../lib';
import { simulateAsync, simulateBlocking } from '../../../sim/os/simulate';
import { TIMER_MODELS } from '../../../sim/os/timer-models';
import { fakeSystem } from '../../support/fake-backend';

describe.each(Object.entries(TIMER_MODELS))('on the simulated timer "%s"', (name, model) => {
  // Where the claim is false, a period that meets the tick at few phases hides some of its length.
  const mostLate = name.includes('claims') ? 0.03 : 0.01;

  test.each([60, 144, 240])('blocking frames at %d Hz are punctual', (fps) => {
    expect(simulateBlocking({ model, fps, seed: 3 }, 'auto').lateShare).toBeLessThan(mostLate);
  });

  test('async frames are punctual', async () => {
    expect((await simulateAsync({ model, fps: 60, seed: 3 })).lateShare).toBeLessThan(mostLate);
  });
});

test.each([
  ['Windows, high-resolution timer (estimate)', 0.05],
  ['A 1 ms tick that claims 15.625 ms', 0.09],
])('the margin follows what "%s" does, and not what it claims', (name, mostSpin) => {
  const { spinShare } = simulateBlocking({ model: TIMER_MODELS[name], fps: 144, seed: 3 }, 'auto');
  expect(spinShare).toBeLessThan(mostSpin);
});

test('a loop that spins all the time on a coarse timer notices when the timer gets fine', () => {
  let tickMs = 15.625;
  const wakeFor = (time) => Math.ceil(time / tickMs) * tickMs;
  const { os, clock } = fakeSystem({ wakeFor, resolutionMs: tickMs });
  const limiter = new FrameLimiter({ fps: 144, clock });
  const spinShareUntil = (end) => {
    limiter.resetStats();
    while (os.time < end) limiter.waitSync();
    return limiter.stats().spinShare;
  };
  expect(spinShareUntil(5000)).toBeGreaterThan(0.9);
  tickMs = 0.1;
  spinShareUntil(20_000);
  expect(spinShareUntil(22_000)).toBeLessThan(0.02);
});

test.each([Infinity, 20_000])(
  "pacing empty frames at %d fps leaves a 'realtime' thread's core to others at least a third of the time",
  async (fps) => {
    const { os, clock } = fakeSystem({ levels: ['normal', 'realtime'] });
    clock.setPriority('realtime');
    let last = 0;
    let restedMs = 0;
    let lastRest = 0;
    let longestStretchMs = 0;
    let busyBefore = 0;
    new FrameLimiter({ fps, clock }).start(() => {
      const idleMs = os.time - last - (os.busyMs() - busyBefore);
      if (idleMs > 0.5) {
        restedMs += idleMs;
        lastRest = os.time;
      }
      longestStretchMs = Math.max(longestStretchMs, os.time - lastRest);
      [last, busyBefore] = [os.time, os.busyMs()];
      os.work(0.02);
    });
    await os.runFor(600);
    expect(restedMs / os.time).toBeGreaterThan(1 / 3);
    expect(longestStretchMs).toBeLessThan(110);
  },
);

describe.each([
  ['that the OS claims', { resolutionMs: 1 }],
  ['in a host with no call after a batch', { resolutionMs: 1, seesBatches: false }],
  ['that the OS keeps quiet about', {}],
])('beside other work, on a 0.5 ms tick %s', (_, script) => {
  const model = (random) => ({
    ...script,
    wakeFor: (time) => Math.ceil(time / 0.5) * 0.5 + 0.02 + 0.06 * random(),
  });

  test.each([30, 100, 360, 1000])('frames at %d Hz are punctual', async (fps) => {
    const run = { model, fps, seed: 3, origin: 0.2, otherWork: 0.1 };
    expect((await simulateAsync(run)).lateShare).toBeLessThan(0.05);
  });
});
