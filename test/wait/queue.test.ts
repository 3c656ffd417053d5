import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameLimiter, sleepUntil } from '../../lib';
import { fakeSystem } from '../support/fake-backend';

test('waits fire once, in deadline order and never early, unless cancelled', async () => {
  const waits = fc.array(fc.record({ at: fc.nat(400).map((n) => n / 8), cancel: fc.boolean() }), {
    size: 'medium',
  });
  await fc.assert(
    fc.asyncProperty(waits, async (script) => {
      const { os, clock } = fakeSystem({ wakeFor: (time) => time + 0.1 });
      const fired = [];
      const handles = script.map((wait) =>
        clock.schedule(wait.at, () => fired.push([wait, os.time >= wait.at])),
      );
      for (const [index, { cancel }] of script.entries()) if (cancel) handles[index].cancel();
      await os.runFor(60);
      const kept = script.filter(({ cancel }) => !cancel).sort((a, b) => a.at - b.at);
      expect(fired).toEqual(kept.map((wait) => [wait, true]));
      expect([os.wakeTime, os.alive]).toEqual([undefined, false]);
    }),
  );
});

test('a spurious wake releases nothing', async () => {
  const { os, clock } = fakeSystem();
  const times = [];
  clock.schedule(10, () => times.push(os.time));
  os.listener();
  await os.runFor(20);
  os.listener();
  expect(times).toEqual([10]);
});

test('only referenced waits keep the process alive', () => {
  const { os, clock } = fakeSystem();
  const [first, second] = [10, 20].map((time) => clock.schedule(time, () => {}));
  const alive = [
    () => first.unref(),
    () => second.unref(),
    () => first.ref(),
    () => first.cancel(),
  ].map((act) => {
    act();
    return os.alive;
  });
  expect(alive).toEqual([true, false, true, false]);
});

test('a frame that arrives by promise does not sit behind the next spin', async () => {
  const { os, clock } = fakeSystem();
  const times = [10, 10.1].map(async (time) => {
    await sleepUntil(time, { clock, spinMs: 1 });
    for (let hop = 0; hop < 10; hop++) await null;
    return os.time;
  });
  await os.runFor(20);
  expect([await Promise.all(times), os.wakes]).toEqual([[10, 10.1], 1]);
});

test('each frame of a backlog has a wake of its own', async () => {
  const { os, clock } = fakeSystem();
  const limiter = new FrameLimiter({ fps: 100, whenLate: 'catch-up', clock }).start(() => {});
  os.work(105);
  await os.runFor(0);
  expect([limiter.stats().frames, os.wakes]).toEqual([10, 10]);
});

test('a long async spin gives the event loop turns, and a long block comes back to JavaScript', async () => {
  const { os, clock } = fakeSystem();
  clock.schedule(100, () => {}, { spinMs: Infinity });
  await os.runFor(100);
  expect(os.spunMs).toBe(100);
  expect(os.longestCallMs).toBeLessThanOrEqual(2);
  for (const spinMs of [0, Infinity]) clock.sleepUntilSync(os.time + 5000, { spinMs });
  expect([os.time, os.longestCallMs]).toEqual([10_100, 100]);
});

test('a miss is put down to its cause', async () => {
  let oversleep = 0;
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + oversleep });
  const limiter = new FrameLimiter({ fps: 50, clock }).start(({ count }) => {
    oversleep = count === 1 ? 5 : 0;
    if (count === 3) os.work(25);
  });
  await os.runFor(110);
  expect(limiter.stats().misses).toEqual({ wake: 1, overrun: 1, blocked: 0 });
  os.work(15);
  await os.runFor(1);
  expect(limiter.stats().misses).toEqual({ wake: 1, overrun: 1, blocked: 1 });
});

test('a timer that cannot be made is an error that leaves the limiter usable', async () => {
  const { os, clock } = fakeSystem();
  const limiter = new FrameLimiter({ fps: 50, clock });
  os.wakeAt = () => {
    throw new Error('no timer');
  };
  expect(() => limiter.start(() => {})).toThrow('no timer');
  delete os.wakeAt;
  limiter.start(() => {});
  await os.runFor(41);
  expect(limiter.stats().frames).toBe(2);
});

test.each([
  ['shares wakes', 60, (wakes) => wakes < 1500],
  ['still shares them beside a fast limiter', 2000, (wakes) => wakes < 2100],
])('a crowd of limiters %s, and every rate is exact', async (_, lastFps, wakesAreRight) => {
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + 0.02 });
  const rates = [...Array(1000).fill(20), lastFps];
  const limiters = rates.map((fps, n) =>
    new FrameLimiter({ fps, origin: n * 0.05 + 0.01, clock }).start(() => {}),
  );
  await os.runFor(1000);
  expect(os.wakes).toSatisfy(wakesAreRight);
  for (const [n, limiter] of limiters.entries()) {
    const { frames, skipped, latenessMs } = limiter.stats();
    expect([Math.abs(frames - rates[n]) <= 1, skipped, latenessMs.max < 1.05]).toEqual([
      true,
      0,
      true,
    ]);
  }
});

test('a frame that is stalled in mid-spin is judged by when it is really released', async () => {
  const { os, clock } = fakeSystem();
  os.spinUntil = (time) => {
    os.time = time + 45;
    return os.time;
  };
  const limiter = new FrameLimiter({ fps: 50, clock });
  expect(limiter.waitSync()).toMatchObject({ count: 1, slot: 3, skipped: 2, time: 65 });
  expect(limiter.stats()).toMatchObject({ frames: 1, misses: { wake: 1 } });
});
