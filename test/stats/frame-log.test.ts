import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blankRecord } from '../../lib/schedule/frame';
import { FrameLog } from '../../lib/stats/frame-log';
import { evaluate } from '../support/run-node';
import { virtualLimiter } from '../support/virtual';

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

test('a window that grows loses no frame, and holds what a fixed one of its size would', () => {
  const spell = fc.record({
    offered: fc.constantFrom(1, 5, 64, 127, 128, 256, 300),
    frames: fc.nat(400),
    wideOneIn: fc.constantFrom(3, 1000),
  });
  fc.assert(
    fc.property(fc.constantFrom(1, 64, 127), fc.array(spell, { maxLength: 5 }), (first, spells) => {
      const source = { offered: first, frames: () => source.offered };
      const log = new FrameLog(first, source);
      const records = [];
      let size = 0;
      for (const { offered, frames, wideOneIn } of spells) {
        source.offered = offered;
        for (let n = 0; n < frames; n++) {
          const count = records.length + 1;
          const deltaMs = count % wideOneIn === 0 ? 7 : 10;
          const times = { time: 10 * count, deadline: 10 * count, deltaMs, stepMs: 10 };
          const measures = { latenessMs: count % 5, plannedMs: 10, spunMs: 0, workMs: 1 };
          records.push({ ...blankRecord(), slot: count, count, ...times, ...measures });
          log.add(records.at(-1));
          size = Math.min(size + 1, log.capacity);
        }
        if (size === 0) continue;
        const fixed = new FrameLog(size);
        for (const record of records) fixed.add(record);
        expect(log.history()).toEqual(fixed.history());
        expect(log.stats()).toEqual(fixed.stats());
      }
    }),
    { numRuns: 60 },
  );
});

test('memory grows with the frames that are kept, to under 200 kB by default, whatever the rate does', async () => {
  const bytes = await evaluate(
    `const clock = new (require('frame-pacer/testing').VirtualClock)();
     const used = () => { gc(); gc(); const m = process.memoryUsage(); return m.heapUsed + m.arrayBuffers; };
     const run = (limiter, frames) => {
       for (let n = 0; n < frames; n++) { limiter.waitSync(); clock.advance(n % 7 ? 1 : 40); limiter.fps = 60 + (n % 5); }
     };
     run(new pacer.FrameLimiter({ fps: 60, clock }), 100000);
     const start = used();
     const limiters = Array.from({ length: 200 }, () => new pacer.FrameLimiter({ fps: 60, clock }));
     const fresh = (used() - start) / 200;
     for (const limiter of limiters) run(limiter, 5000);
     const filled = used();
     run(limiters[0], 1_000_000);
     const growth = used() - filled;
     const huge = Array.from({ length: 20 }, () => new pacer.FrameLimiter({ fps: 60, statsWindow: 1e7, clock }));
     for (const limiter of huge) run(limiter, 4200);
     const hugePerFrame = (used() - filled - growth) / 20 / 4200;
     return { fresh, full: (filled - start) / 200, growth, hugePerFrame, kept: [...limiters, ...huge].length };`,
    { flags: ['--expose-gc'] },
  );
  expect(bytes.fresh).toBeLessThan(5000);
  expect(bytes.full).toBeLessThan(200_000);
  expect(bytes.growth).toBeLessThan(200_000);
  expect(bytes.hugePerFrame).toBeLessThan(60);
});
