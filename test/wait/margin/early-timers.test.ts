import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../../lib';
import { SystemClock } from '../../../lib/wait/system-clock';
import { ScriptedBackend } from '../../../sim/os/scripted-backend';
import { seeded } from '../../../sim/random';

const CALL_MS = 0.01;

const truncating = (unitMs) =>
  new ScriptedBackend({
    wakeFor: (time, now) => now + Math.floor((time - now) / unitMs) * unitMs + CALL_MS,
  });

/** The timer is true, but counts from a reading of the clock that may be a whole step old. */
function stepping(stepMs) {
  const os = new ScriptedBackend({ wakeFor: (time, now) => now + time - os.now() + CALL_MS });
  const spinUntil = os.spinUntil.bind(os);
  os.now = () => Math.floor(os.time / stepMs) * stepMs;
  os.spinUntil = (time) => {
    spinUntil(Math.ceil(time / stepMs) * stepMs + 1e-6);
    return os.now();
  };
  return os;
}

describe.each(['async', 'blocking'])('%s frames', (mode) => {
  async function pace(os, options, spinShare) {
    const clock = new SystemClock(os);
    clock.budget.setShare(spinShare);
    const limiter = new FrameLimiter({ fps: 60, ...options, clock });
    const sleepUntil = os.sleepUntil.bind(os);
    os.sleepUntil = (time) => {
      os.wakes += 1;
      sleepUntil(time);
    };
    let early = 0;
    const check = ({ deadline }) => {
      if (os.now() < deadline) early += 1;
    };
    if (mode === 'async') {
      limiter.start(check);
      await os.runFor(5000);
    }
    while (os.time < 5000) check(limiter.waitSync());
    const stats = limiter.stats();
    expect(early).toBe(0);
    return { ...stats, calls: os.wakes / stats.frames, spun: os.spunMs / os.time };
  }

  test('on a timer that drops fractions are punctual, in two calls and a counted spin', async () => {
    const { calls, latenessMs, spinShare, spun } = await pace(truncating(1));
    expect(calls).toBeLessThanOrEqual(2.01);
    expect(latenessMs.max).toBe(0);
    expect(spinShare).toBeCloseTo(spun, 3);
    expect(spun).toBeLessThan(0.06);
  });

  test.each([
    ['spinMs', { spinMs: 0 }, undefined],
    ['the budget', {}, 0],
  ])('sleep past the fraction if %s allows no spin', async (_name, options, share) => {
    const { calls, latenessMs, spun } = await pace(truncating(1), options, share);
    expect(calls).toBeLessThanOrEqual(3.01);
    expect(latenessMs.max).toBeLessThan(1.1);
    expect(spun).toBe(0);
  });

  test('return to the default budget once the timer stops ending early', async () => {
    const os = new ScriptedBackend({
      wakeFor: (time, now) =>
        now < 500 ? now + Math.floor(time - now) + CALL_MS : time + 0.3 * random() ** 2,
    });
    const random = seeded();
    expect((await pace(os, { fps: 1000 })).spun).toBeLessThan(0.13);
  });

  test('do not poll a timer that drops all below 4 ms', async () => {
    expect((await pace(truncating(4))).calls).toBeLessThan(6);
  });

  test.each([24, 50, 59.94, 60, 61, 144])(
    'at %d fps, on a clock with 16.67 ms steps, take few calls and own up to their spin',
    async (fps) => {
      const { calls, spinShare, spun } = await pace(stepping(16.67), { fps });
      expect(calls).toBeLessThan(7);
      expect(spinShare).toBeGreaterThanOrEqual(0.9 * spun - 0.005);
    },
  );
});
