import { expect, test } from 'vitest';
import { column, startVirtual } from '../support/virtual';

test('trimming the rate in every frame loses no frame to a stall, and the stalls show', async () => {
  const { clock, limiter } = startVirtual({ fps: 60, whenLate: 'catch-up' }, ({ count }) => {
    limiter.fps = 60 * (count % 2 ? 1.0001 : 0.9999);
    return count % 120 === 60 ? 80 : 0;
  });
  await clock.runFor(60_005);
  const { frames, skipped, misses } = limiter.counts();
  expect([frames, skipped]).toEqual([3600, 0]);
  expect(misses.overrun).toBeGreaterThanOrEqual(30);
});

test.each([
  [109, 'keeps', 4],
  [91, 'keeps', 4],
  [115, 'drops', 1],
])('a change from 100 to %d fps %s what was due', async (fps, _, framesAtOnce) => {
  const { clock, limiter, frames } = startVirtual({ fps: 100, whenLate: 'catch-up' }, (frame) => {
    if (frame.count > 1) return;
    clock.advance(45);
    limiter.fps = fps;
  });
  await clock.runFor(55);
  expect(column(frames, 'time')).toEqual([10, ...Array(framesAtOnce).fill(55)]);
});

test('a slow loop catches up for two periods by default', async () => {
  const work = ({ count }) => (count === 1 ? 650 : 0);
  const { clock, frames } = startVirtual({ periodMs: 300, whenLate: 'catch-up' }, work);
  await clock.runFor(1200);
  expect(column(frames, 'deadline')).toEqual([300, 600, 900, 1200]);
});
