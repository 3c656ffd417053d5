import fc from 'fast-check';
import { expect, test } from 'vitest';
import { thin } from '../../../lib/cli/thin';
import { seriesOf } from '../../../lib/trace/formats/series';

const loop = {};
const LIMITS = { frames: 100, misses: 8, missesWithNeighbours: 2, stretches: 5 };

function picked(latenesses) {
  const frames = latenesses.map((ms, count) => ({
    loop,
    count,
    deltaMs: 10 + ms,
    miss: ms ? { latenessMs: ms } : undefined,
  }));
  const series = seriesOf(frames.length, () => frames, LIMITS);
  return { series, counts: [...series.frames].filter(Boolean).map(({ count }) => count) };
}

test('a page holds every frame of a recording that is within its limit', () => {
  const { series, counts } = picked(Array(100).fill(3));
  expect(counts).toHaveLength(100);
  expect(series.notes).toEqual([]);
});

test('a larger one keeps its worst misses and their neighbours, stays small, and says so', () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(9), { minLength: 500, maxLength: 600 }),
      fc.integer({ min: 10, max: 480 }),
      (noise, at) => {
        const { series, counts } = picked(noise.with(at, 99));
        expect(counts.length).toBeLessThanOrEqual(8 + 2 * 20 + 2 * 5);
        expect(counts).toEqual(
          expect.arrayContaining(Array.from({ length: 21 }, (_, n) => at - 10 + n)),
        );
        const steps = counts
          .sort((a, b) => a - b)
          .map((count, n) => count - (counts[n - 1] ?? count));
        expect(Math.max(...steps)).toBeLessThanOrEqual(series.longestStep);
        expect(series.notes.join()).toMatch(/up to 8 of the worst misses/);
      },
    ),
  );
});

test('at any zoom, a chart draws few points, in order, and loses no spike or dip', () => {
  const heights = fc.array(fc.nat(1000), { minLength: 200, maxLength: 400 });
  fc.assert(
    fc.property(heights, fc.integer({ min: 1, max: 99 }), (ys, columnWidth) => {
      const all = ys.map((y, x) => ({ x, y }));
      const points = thin(all, columnWidth);
      expect(points.length).toBeLessThanOrEqual(2 * Math.ceil(ys.length / columnWidth));
      expect(points).toEqual(all.filter((point) => points.includes(point)));
      expect(points.map(({ y }) => y)).toEqual(
        expect.arrayContaining([Math.min(...ys), Math.max(...ys)]),
      );
    }),
  );
});
