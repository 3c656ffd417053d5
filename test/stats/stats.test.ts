import { expect, test } from 'vitest';
import { FrameStats } from '../../lib';
import { startVirtual, virtualLimiter } from '../support/virtual';

test('percentiles are by nearest rank, and the lows follow from them', () => {
  const stats = new FrameStats({ periodMs: 1 });
  for (let gap = 0, time = 0; gap <= 1000; time += ++gap) stats.record(time);
  expect(stats.stats()).toEqual({
    frames: 1001,
    skipped: 0,
    misses: { overrun: 0, blocked: 0, wake: 0 },
    fps: 1000 / 500.5,
    low1Fps: 1000 / 990,
    lowPoint1Fps: 1000 / 999,
    spinShare: 0,
    frameTimeMs: { mean: 500.5, p50: 500, p90: 900, p99: 990, p999: 999, max: 1000 },
    jitterMs: { mean: 499.5, p50: 499, p90: 899, p99: 989, p999: 998, max: 999 },
    latenessMs: null,
    workMs: null,
  });
});

test('deadlines give lateness and misses', () => {
  const stats = new FrameStats();
  for (const [time, deadline] of [
    [10, 10],
    [45, 20],
    [46, 30],
  ])
    stats.record(time, deadline);
  expect(stats.stats()).toMatchObject({
    frames: 3,
    misses: { wake: 1, overrun: 1 },
    latenessMs: { max: 25 },
    jitterMs: null,
  });
  stats.reset();
  expect(stats.stats().frames).toBe(0);
});

test('intervals go on after the clock has been set back', () => {
  const stats = new FrameStats();
  for (const time of [5000, 5010, 0, 10, 20]) stats.record(time);
  expect(stats.stats().frameTimeMs).toMatchObject({ mean: 7.5, max: 10 });
});

test('what has no meaning is null', () => {
  const { clock, limiter } = virtualLimiter({ fps: Infinity });
  expect(limiter.stats()).toMatchObject({ fps: null, spinShare: null, frameTimeMs: null });
  limiter.waitSync();
  clock.advance(8);
  limiter.waitSync();
  expect(limiter.stats()).toMatchObject({
    jitterMs: null,
    latenessMs: null,
    frameTimeMs: { max: 8 },
  });
});

test('counts outlive the window, until resetStats()', async () => {
  const { clock, limiter } = startVirtual({ fps: 100, statsWindow: 5 }, (f) =>
    f.count === 1 ? 35 : 0,
  );
  await clock.runFor(200);
  expect(limiter.stats()).toMatchObject({
    frames: 18,
    skipped: 2,
    misses: { overrun: 1 },
    jitterMs: { max: 0 },
  });
  limiter.resetStats();
  expect([limiter.stats().frames, limiter.history()]).toEqual([0, []]);
});

test('a frame is in the statistics while it runs, whatever the callback does to it', async () => {
  const seen = [];
  const { clock, limiter } = startVirtual({ fps: 100 }, (frame) => {
    frame.time = frame.deadline = -1;
    seen.push(limiter.history().at(-1).time);
  });
  await clock.runFor(20);
  expect(seen).toEqual([10, 20]);
});
