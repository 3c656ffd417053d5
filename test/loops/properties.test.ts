import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameLimiter } from '../../lib';
import { seeded } from '../../sim/random';
import { fakeSystem } from '../support/fake-backend';
import { virtualLimiter } from '../support/virtual';

const ms = (max) => fc.double({ min: 0, max, noNaN: true });
const fps = fc.oneof(
  fc.constantFrom(20, 60, 144, '60000/1001'),
  fc.double({ min: 1, max: 2000, noNaN: true }),
);
const policy = fc.constantFrom('skip', 'catch-up', 're-anchor');
const step = fc.record({
  work: fc.oneof({ arbitrary: ms(30), weight: 9 }, { arbitrary: ms(1e6), weight: 1 }),
  newFps: fc.option(fps, { freq: 2 }).chain((rate) => fc.constantFrom(null, null, rate)),
});
const steps = fc.array(step, { minLength: 1, maxLength: 60, size: 'max' });

test('the grid never drifts, under any mix of work, stalls and rate changes', () => {
  fc.assert(
    fc.property(fps, fc.constantFrom('skip', 'catch-up'), steps, (rate, whenLate, script) => {
      const { clock, limiter } = virtualLimiter({ fps: rate, whenLate });
      let base = { slot: 0, deadline: 0 };
      let last = base;
      for (const { work, newFps } of script) {
        const frame = limiter.waitSync();
        const expected = base.deadline + (frame.slot - base.slot) * limiter.periodMs;
        expect(frame.deadline).toBeCloseTo(expected, 6);
        expect(frame.slot).toBe(last.slot + 1 + frame.skipped);
        expect(frame.stepMs).toBe(frame.deadline - last.deadline);
        last = frame;
        clock.advance(work);
        const before = limiter.periodMs;
        if (newFps !== null) limiter.fps = newFps;
        if (limiter.periodMs === before) continue;
        const periods = [before, limiter.periodMs];
        const trimmed = Math.min(...periods) / Math.max(...periods) >= 0.9 - 1e-9;
        const wasDue = last.deadline + before;
        base = {
          slot: last.slot + 1,
          deadline:
            trimmed && wasDue < clock.now()
              ? wasDue
              : Math.max(clock.now(), last.deadline + limiter.periodMs),
        };
      }
    }),
  );
});

test('no frame is early, whatever the OS does to a sleep', async () => {
  const spin = fc.constantFrom('auto', 0, 0.3, 5);
  await fc.assert(
    fc.asyncProperty(
      fps,
      policy,
      spin,
      steps,
      fc.integer({ min: 1, max: 1e9 }),
      async (rate, whenLate, spinMs, script, seed) => {
        const random = seeded(seed);
        const wakeFor = (time, now) =>
          random() < 0.3 ? now + (time - now) * random() : time + random() ** 8 * 20;
        const { os, clock } = fakeSystem({ wakeFor });
        const limiter = new FrameLimiter({ fps: rate, whenLate, spinMs, clock });
        for (const { work, newFps } of script.slice(0, 20)) {
          let frame = random() < 0.5 ? limiter.waitSync() : undefined;
          if (!frame) {
            limiter.wait().then((released) => {
              frame = released;
            });
            await os.runFor(random());
          }
          if (newFps !== null) limiter.fps = newFps;
          while (!frame) await os.runFor(200);
          expect(frame.time).toBeGreaterThanOrEqual(frame.deadline);
          expect(frame.latenessMs).toBeGreaterThanOrEqual(0);
          os.work(work);
        }
      },
    ),
    { numRuns: 100 },
  );
});

test('history() and stats() are exactly those of the last frames delivered', () => {
  const action = fc.constantFrom('none', 'none', 'reset', 'resume', 'rejoin', 'uncap');
  const script = fc.array(fc.tuple(step, action), { minLength: 1, maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(
      fps,
      policy,
      fc.integer({ min: 1, max: 40 }),
      script,
      (rate, whenLate, statsWindow, moves) => {
        const { clock, limiter } = virtualLimiter({ fps: rate, whenLate, statsWindow });
        const frames = [];
        for (const [{ work, newFps }, move] of moves) {
          frames.push(limiter.waitSync());
          if (move === 'resume' || move === 'rejoin') limiter.pause();
          clock.advance(work);
          if (newFps !== null) limiter.fps = newFps;
          if (move === 'uncap') limiter.fps = Infinity;
          if (move === 'reset') limiter.reset();
          limiter.resume({ keepGrid: move === 'rejoin' });
        }
        const window = frames.slice(-statsWindow);
        const times = window.map((frame) => frame.deltaMs).sort((a, b) => a - b);
        const stats = limiter.stats();
        expect(limiter.history().map(({ workMs: _, ...frame }) => frame)).toEqual(window);
        expect(frames.every((frame) => frame.time >= frame.deadline && frame.stepMs >= 0)).toBe(
          true,
        );
        expect(stats.frames).toBe(frames.length);
        expect(stats.frameTimeMs.p50).toBe(times[Math.ceil(times.length / 2) - 1]);
        expect(JSON.parse(JSON.stringify(stats))).toEqual(stats);
      },
    ),
  );
});
