import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../lib';
import { Decoy } from '../../lib/wait/decoy';
import { MarginEstimator } from '../../lib/wait/margin';
import { fakeSystem } from '../support/fake-backend';

const OVERSHOOT_MS = 0.02;
const isNap = (time, now) => time - now < 0.1;

/** A fair scheduler under load: a thread that has spent its credit waits `tickMs` for more. */
function busyScheduler(tickMs = 3.5) {
  let earnedMs = 0;
  return (time, _now, os) => {
    if (os.busyMs() <= earnedMs) return time + OVERSHOOT_MS;
    earnedMs = os.busyMs() + 1.2;
    return time + tickMs;
  };
}

describe.each(['async', 'blocking'])('decoys in %s waits', (mode) => {
  /** `run(ms)` resolves with that stretch's statistics, and its decoys for each frame. */
  function pace(options, wakeFor, { suitsDecoys = true, workMs = 0.3 } = {}) {
    let decoys = 0;
    const { os, clock } = fakeSystem({
      suitsDecoys,
      wakeFor(time, now) {
        if (isNap(time, now)) decoys += 1;
        return wakeFor(time, now, os);
      },
    });
    const limiter = new FrameLimiter({ fps: 144, ...options, clock });
    if (mode === 'async') limiter.start(() => os.work(workMs));
    const run = async (ms) => {
      const end = os.time + ms;
      decoys = 0;
      limiter.resetStats();
      if (mode === 'async') await os.runFor(ms);
      while (os.time < end) {
        limiter.waitSync();
        os.work(workMs);
      }
      const stats = limiter.stats();
      return { ...stats, decoys: decoys / stats.frames };
    };
    return { clock, limiter, run };
  }

  test("take a busy scheduler's delays in the frames' place", async () => {
    const plain = pace({}, busyScheduler(), { suitsDecoys: false });
    await plain.run(2000);
    const without = await plain.run(5000);
    expect(without.decoys).toBe(0);
    expect(without.misses.wake / without.frames).toBeGreaterThan(0.15);

    const { run } = pace({}, busyScheduler());
    await run(2000);
    const stats = await run(5000);
    expect(stats.latenessMs.max).toBe(0);
    expect(stats.decoys).toBeCloseTo(1, 1);
  });

  test('end when the load does, and come back with it', async () => {
    const busy = busyScheduler();
    let loaded = true;
    const { run } = pace({}, (time, ...rest) => (loaded ? busy(time, ...rest) : time));
    await run(2000);
    loaded = false;
    await run(1500);
    expect((await run(200)).decoys).toBe(0);
    loaded = true;
    await run(200);
    expect((await run(1000)).misses.wake).toBe(0);
  });

  test('do not begin for a rare late wake', async () => {
    let sleeps = 0;
    const { run } = pace({}, (time) => time + (++sleeps % 100 === 0 ? 3 : OVERSHOOT_MS));
    expect((await run(10_000)).decoys).toBe(0);
  });

  test('are mostly off where they catch nothing, as when a host is slow to wake a VM', async () => {
    let sleeps = 0;
    const wakeFor = (time, now) => time + (!isNap(time, now) && ++sleeps % 10 === 0 ? 2 : 0);
    const { decoys } = await pace({}, wakeFor).run(30_000);
    expect(decoys).toBeGreaterThan(0.1);
    expect(decoys).toBeLessThan(0.3);
  });

  test.each([
    ['a fixed margin', { spinMs: 0.2 }, 0.1],
    ['no spin', { spinMs: 0 }, 0.1],
    ['a spin budget of 0', {}, 0],
    ['sleeps too short to hide a delay', { fps: 500 }, 0.1],
  ])('do not come with %s', async (_name, options, share) => {
    const { clock, run } = pace(options, busyScheduler(1.25));
    clock.policy.share = share;
    const stats = await run(3000);
    expect(stats.misses.wake).toBeGreaterThan(20);
    expect(stats.decoys).toBe(0);
  });

  test('that are held up past the deadline count as a late wake', async () => {
    const { run } = pace({}, busyScheduler(8));
    await run(2000);
    const { decoys, misses } = await run(3000);
    expect(decoys).toBeGreaterThan(0.5);
    expect(misses.wake).toBeGreaterThan(20);
    expect(misses).toMatchObject({ blocked: 0, overrun: 0 });
  });

  test('never make a frame early, or lose a slot', async () => {
    const delays = fc.array(fc.constantFrom(0, 0.02, 0.6, 3.5, 9), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(delays, fc.integer({ min: 30, max: 400 }), async (script, fps) => {
        let sleeps = 0;
        const wakeFor = (time) => time + script[sleeps++ % script.length];
        const { limiter, run } = pace({ fps }, wakeFor);
        const { frames, skipped } = await run(400);
        for (const { time, deadline } of limiter.history()) expect(time >= deadline).toBe(true);
        expect(frames + skipped).toBeGreaterThanOrEqual(Math.floor(0.38 * fps));
      }),
    );
  });
});

test('work on the event loop does not keep decoys going', async () => {
  let lateMs = 1;
  const { os, clock } = fakeSystem({
    suitsDecoys: true,
    wakeFor: (time, now) => time + (isNap(time, now) ? 0 : lateMs),
  });
  new FrameLimiter({ fps: 100, clock }).start(() => {});
  const wakesIn = async (frames) => {
    const before = os.wakes;
    for (let frame = 0; frame < frames; frame++) {
      os.work(2);
      await os.runFor(8);
    }
    return os.wakes - before;
  };
  await os.runFor(40);
  lateMs = 0;
  await os.runFor(60.01);
  expect(await wakesIn(50)).toBe(100);
  await wakesIn(200);
  expect(await wakesIn(50)).toBe(50);
});

test('the margin shrinks only while decoys keep being held up', () => {
  const decoy = new Decoy(true);
  const margin = new MarginEstimator(0, decoy);
  let wakes = 0;
  const marginAfter = (count, heldUpEvery = Infinity) => {
    for (const end = wakes + count; wakes < end; ) {
      const overshootMs = ++wakes % 20 === 0 ? 0.1 : OVERSHOOT_MS;
      decoy.recordDecoy(wakes % heldUpEvery === 0 ? 3 : 0);
      decoy.recordWake(overshootMs);
      margin.record(overshootMs, wakes * 7);
    }
    return margin.marginMs;
  };
  expect(marginAfter(500, 100)).toBeGreaterThan(0.1);
  expect(marginAfter(100, 20)).toBeLessThan(0.05);
  expect(marginAfter(250)).toBeGreaterThan(0.1);
});
