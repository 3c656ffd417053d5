import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nearestRank, summarize } from '../../lib/stats/summary';
import { evaluate } from '../support/run-node';
import { virtualLimiter } from '../support/virtual';

test('a summary is what sorting would give', () => {
  const value = fc.oneof(fc.nat(3), fc.double({ min: 1e-3, max: 1e6, noNaN: true }));
  fc.assert(
    fc.property(fc.array(value, { minLength: 1, size: 'large' }), (values) => {
      const sorted = values.toSorted((a, b) => a - b);
      const [p50, p90, p99, p999] = [500, 900, 990, 999].map((rank) => nearestRank(sorted, rank));
      expect(summarize(values)).toMatchObject({ p50, p90, p99, p999, max: sorted.at(-1) });
    }),
  );
});

test('the history holds the latest frames exactly, whatever happened to the limiter', () => {
  const acts = fc.array(
    fc.oneof(
      fc.record({ workMs: fc.constantFrom(0, 1, 30, 5e6) }),
      fc.record({ fps: fc.constantFrom(20, 59.94, 1000, Infinity) }),
      fc.record({ pauseMs: fc.nat(500), keepGrid: fc.boolean() }),
    ),
    { maxLength: 400, size: 'max' },
  );
  const options = fc.record({
    statsWindow: fc.constantFrom(1, 5, 127, 128, 300),
    whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
    maxCatchUpMs: fc.constantFrom(250, Infinity),
    immediate: fc.boolean(),
  });
  fc.assert(
    fc.property(options, acts, (options, acts) => {
      const { clock, limiter } = virtualLimiter({ fps: 60, ...options });
      const frames = acts.map(({ workMs = 0, fps, pauseMs, keepGrid }) => {
        const frame = limiter.waitSync();
        clock.advance(workMs);
        if (fps) limiter.fps = fps;
        if (pauseMs === undefined) return frame;
        limiter.pause();
        clock.advance(pauseMs);
        limiter.resume({ keepGrid });
        return frame;
      });
      const history = limiter.history().map(({ workMs: _, ...frame }) => frame);
      expect(history).toEqual(frames.slice(-options.statsWindow));
    }),
    { numRuns: 60 },
  );
});

/** The bytes that each of 20 limiters holds after `frames` frames, with `step` run in each. */
function heldBytes(options, frames, step) {
  return evaluate(
    `const { VirtualClock } = require('frame-pacer/testing');
     const fill = () => {
       const limiter = new pacer.FrameLimiter({ ...${JSON.stringify(options)}, clock: new VirtualClock() });
       for (let n = 0; n < ${frames}; n++) { limiter.waitSync(); ${step} }
       return limiter;
     };
     const used = () => {
       gc(); gc();
       const { heapUsed, arrayBuffers } = process.memoryUsage();
       return heapUsed + arrayBuffers;
     };
     const kept = [fill(), fill()];
     const before = used();
     for (let n = 0; n < 20; n++) kept.push(fill());
     return (used() - before) / (kept.length - 2);`,
    { flags: ['--expose-gc'] },
  );
}

test('a rate that changes in every frame takes no more memory than a steady one', async () => {
  const bytes = await heldBytes({ fps: 60 }, 5000, 'limiter.fps = 60 + (n % 7);');
  expect(bytes / 4096).toBeLessThan(60);
});

test('a huge window grows in small steps', async () => {
  const bytes = await heldBytes({ fps: 60, statsWindow: 10_000_000 }, 4200, '');
  expect(bytes / 4200).toBeLessThan(60);
});
