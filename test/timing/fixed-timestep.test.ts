import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FixedTimestep, resolveTickRate, scaleFrames } from '../../lib/timing';
import { expectRefusals, gapsOf, near, refreshTimes, sum, times } from './support';

const T = 1000 / 30;
const rates = fc.double({ min: 1, max: 1000, noNaN: true });
const deltas = fc.array(fc.integer({ min: 0, max: 400_000 }).map((us) => us / 1000));

describe('advance', () => {
  test('takes out whole steps and leaves the rest in alpha', () => {
    const logic = new FixedTimestep({ tickRate: 30 });
    expect([logic.advance(0.5 * T), logic.alpha]).toEqual(near([0, 0.5]));
    expect([logic.advance(2.75 * T), logic.alpha]).toEqual(near([3, 0.25]));
  });

  test('carries one step of a stall and drops the rest', () => {
    const logic = new FixedTimestep({ tickRate: 30, maxTicksPerFrame: 5, jitterMs: 0 });
    expect([logic.advance(1000), logic.droppedTicks, logic.alpha]).toEqual([5, 24, 1]);
    expect([logic.advance(0), logic.advance(0)]).toEqual([1, 0]);
  });

  test.each([
    [[0.8, 1.2], 699],
    [[1.2, 0.8], 700],
  ])('loses no time to frames of %j steps in turn at one tick a frame', (lengths, ticks) => {
    const logic = new FixedTimestep({ tickRate: 30, maxTicksPerFrame: 1 });
    expect(sum(times(700, (n) => logic.advance(lengths[n % 2] * T)))).toBe(ticks);
    expect(logic.droppedTicks).toBe(0);
  });

  test.each([0, 1e9, 1e11])('ticks once per difference of deadlines near %d ms', (anchor) => {
    const logic = new FixedTimestep({ tickRate: 60 });
    const deadline = (slot) => anchor + 0.1 + (slot * 1000) / 60;
    const ticks = times(50_000, (n) => logic.advance(deadline(n + 1) - deadline(n)));
    expect(new Set(ticks)).toEqual(new Set([1]));
  });

  test('conserves time', () => {
    fc.assert(
      fc.property(rates, fc.integer({ min: 1, max: 9 }), deltas, (tickRate, most, frames) => {
        const logic = new FixedTimestep({ tickRate, maxTicksPerFrame: most, jitterMs: 0 });
        const ticks = frames.map((deltaMs) => logic.advance(deltaMs));
        expect(Math.max(...ticks)).toBeLessThanOrEqual(most);
        const steps = sum(ticks) + logic.droppedTicks + logic.alpha;
        expect(steps * logic.stepMs).toBeCloseTo(sum(frames), 3);
      }),
    );
  });

  test('keeps alpha within [0, 1] and gives no NaN, whatever happens', () => {
    const action = fc.record({
      deltaMs: fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }),
      ready: fc.option(fc.boolean()),
      tickRate: fc.double({ min: 0.001, max: 100_000, noNaN: true }),
      flag: fc.constantFrom('frozen', 'halted', 'fastForward'),
      on: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(action), (actions) => {
        const logic = new FixedTimestep();
        for (const { deltaMs, ready, tickRate, flag, on } of actions) {
          const ticks =
            ready === null ? logic.advance(deltaMs) : logic.advanceLockstep(deltaMs, ready);
          expect(logic.alpha >= 0 && logic.alpha <= 1).toBe(true);
          expect(ticks + logic.droppedTicks + logic.frameStepMs()).toBeLessThan(Infinity);
          Object.assign(logic, { tickRate, [flag]: on });
        }
      }),
    );
  });
});

describe('by default', () => {
  test.each([
    [{}, 10, 60],
    [{}, 4, 60],
    [{ timeScale: 10 }, 60, 600],
    [{ maxTicksPerFrame: 5 }, 10, 50],
    [{ maxTicksPerFrame: 5, timeScale: 10 }, 60, 300],
    [{ maxCatchUpMs: 50 }, 10, 30],
  ])('60 Hz with %j at %d fps runs %d ticks a second', (options, fps, ticks) => {
    const logic = new FixedTimestep({ tickRate: 60, ...options });
    expect(sum(times(fps, () => logic.advance(1000 / fps)))).toBe(ticks);
  });

  test.each([
    [60, 15],
    [1000, 250],
    [10, 5],
  ])('a long stall at %d Hz is made up for by %d ticks', (tickRate, ticks) => {
    const logic = new FixedTimestep({ tickRate });
    expect([logic.advance(2000), logic.droppedTicks]).toEqual([ticks, 2 * tickRate - ticks - 1]);
  });

  test.each([0.1, 1])('60 Hz on timestamps rounded to %d ms ticks once in each frame', (grain) => {
    const logic = new FixedTimestep({ tickRate: 60 });
    const ticks = gapsOf(refreshTimes(60, 601, grain)).map((deltaMs) => logic.advance(deltaMs));
    expect(ticks).toEqual(Array(600).fill(1));
  });
});

describe('timeScale', () => {
  test.each([
    [0, 0],
    [0.25, 15],
    [2, 120],
  ])('of %d runs %d ticks of the same length in 2 s', (timeScale, ticks) => {
    const logic = new FixedTimestep({ tickRate: 30, timeScale });
    expect(sum(times(120, () => logic.advance(T / 2)))).toBe(ticks);
    expect([logic.stepMs, logic.tickRate, logic.effectiveTickRate]).toEqual([T, 30, ticks / 2]);
    expect(logic.frameStepMs()).toBeCloseTo((timeScale * T) / 2);
  });

  test('keeps alpha when it changes, and moves the render floor', () => {
    const logic = new FixedTimestep({ tickRate: 30, maxTicksPerFrame: 2 });
    logic.advance(T / 2);
    const floors = [4, 0.5, 0].map((timeScale) =>
      Object.assign(logic, { timeScale }).floorRenderFps(1),
    );
    expect([floors, logic.alpha]).toEqual([[60, 7.5, 1], 0.5]);
  });

  test('refuses bad values and lockstep, and changes nothing', () => {
    const logic = new FixedTimestep({ timeScale: 2 });
    expectRefusals('timeScale', (timeScale) => Object.assign(logic, { timeScale }));
    expect(() => Object.assign(logic, { timeScale: Infinity })).toThrow(/from 0 to 1000/);
    expect(() => logic.advanceLockstep(T, false)).toThrow(/cannot be combined with lockstep/);
    expect([logic.timeScale, logic.alpha]).toEqual([2, 0]);
  });
});

describe('jitterMs', () => {
  test('conserves time, and moves no tick by more than itself', () => {
    fc.assert(
      fc.property(rates, fc.nat(20), deltas, (tickRate, jitterMs, frames) => {
        const logic = new FixedTimestep({ tickRate, jitterMs, maxTicksPerFrame: Infinity });
        let owedMs = 0;
        for (const deltaMs of frames) {
          owedMs += deltaMs - logic.advance(deltaMs) * logic.stepMs;
          expect(Math.abs(owedMs - logic.alpha * logic.stepMs)).toBeLessThan(jitterMs + 1e-3);
        }
      }),
    );
  });

  test('drops nothing for noise at one tick a frame, and only the stall itself', () => {
    const logic = new FixedTimestep({ tickRate: 30, maxTicksPerFrame: 1, jitterMs: 1 });
    const noisy = () => times(100, (n) => logic.advance(T + (n % 2 ? -0.9 : 0.9)));
    const ticks = [...noisy(), logic.advance(10 * T), ...noisy()];
    expect([new Set(ticks), logic.droppedTicks]).toEqual([new Set([1]), 8]);
  });
});

describe('flags', () => {
  test('fastForward ticks once a frame', () => {
    const logic = Object.assign(new FixedTimestep(), { fastForward: true });
    expect([0, 1, 500].map((deltaMs) => logic.advance(deltaMs))).toEqual([1, 1, 1]);
  });

  test.each([
    ['halted', 0, 0, 'ignoreHalted', 'ignoreFrozen'],
    ['frozen', 1, 0.5, 'ignoreFrozen', 'ignoreHalted'],
  ])('%s runs %d ticks and zeroes the rate and the step', (flag, ticks, alpha, own, other) => {
    const logic = Object.assign(new FixedTimestep({ tickRate: 30 }), { [flag]: true });
    expect([logic.advance(1.5 * T), logic.alpha]).toEqual(near([ticks, alpha]));
    expect([logic.tickRate, logic.effectiveTickRate, logic.frameStepMs()]).toEqual([30, 0, 0]);
    expect(logic.frameStepMs({ [other]: true })).toBe(0);
    expect(logic.frameStepMs({ [own]: true })).toBeCloseTo(T);
  });
});

describe('lockstep', () => {
  test('interpolates between ticks', () => {
    const logic = new FixedTimestep({ tickRate: 30 });
    const frames = times(8, (n) => [logic.advanceLockstep(T / 4, n % 4 === 3), logic.alpha]);
    expect(frames.map(([ticks]) => ticks)).toEqual([0, 0, 0, 1, 0, 0, 0, 1]);
    expect(frames.map(([, alpha]) => alpha)).toEqual(
      near([0.25, 0.5, 0.75, 0, 0.25, 0.5, 0.75, 0]),
    );
  });

  test('halts on the frame after it reaches the cap, until the next tick', () => {
    const logic = new FixedTimestep({ tickRate: 30 });
    const step = (ready) => [logic.advanceLockstep(9 * T, ready), logic.alpha, logic.halted];
    expect(step(false)).toEqual([0, 1, false]);
    expect(step(false)).toEqual([0, 1, true]);
    expect(step(true)).toEqual([1, 0, false]);
  });

  test("keeps alpha when the host's rate arrives", () => {
    const logic = new FixedTimestep({ tickRate: 30 });
    logic.advanceLockstep(T / 4, false);
    logic.tickRate = 70;
    expect([logic.alpha, logic.effectiveTickRate, logic.stepMs]).toEqual([0.25, 70, 1000 / 70]);
  });
});

test.each([
  [{ tickRate: 30 }, 1000 / 60, 16.667],
  [{ tickRate: 70, baseRate: 30 }, 1000 / 144, 16.204],
  [{ tickRate: 70, baseRate: 30 }, 500, 33.333],
])('frameStepMs with %j after %d ms is %d', (options, deltaMs, stepMs) => {
  const logic = new FixedTimestep(options);
  logic.advance(deltaMs);
  expect(logic.frameStepMs()).toBeCloseTo(stepMs, 3);
});

test.each([
  [1, 30, 70],
  [5, 10, 14],
  [5, 30, 30],
  [1, Infinity, Infinity],
  [Infinity, 1, 1],
])('at 70 Hz and %d ticks a frame, %d fps is floored to %d', (maxTicksPerFrame, fps, floored) => {
  expect(new FixedTimestep({ tickRate: 70, maxTicksPerFrame }).floorRenderFps(fps)).toBe(floored);
});

test.each([
  ['campaign', 60, 30],
  ['challenge', undefined, 30],
  ['skirmish', 30, 30],
  ['multiplayer', 120, 120],
  ['skirmish', 29, 70],
  ['multiplayer', 121, 70],
  ['multiplayer', NaN, 70],
  ['skirmish', undefined, 70],
])('resolveTickRate gives %s with %s the rate %d', (mode, requested, rate) => {
  expect(resolveTickRate({ mode, requested })).toBe(rate);
});

test.each([
  [10, 30, 70, 23],
  [1, 120, 30, 1],
  [0, 30, 70, 0],
  [10, 30, Infinity, 10],
])('scaleFrames turns %d frames from %d to %d fps into %d', (frames, from, to, scaled) => {
  expect(scaleFrames(frames, { from, to })).toBe(scaled);
});

test('bad input is a clear error that changes nothing', () => {
  const logic = new FixedTimestep({ tickRate: 30 });
  logic.advance(T / 2);
  expectRefusals('deltaMs', (value) => logic.advance(value), -Infinity);
  expectRefusals('deltaMs', (value) => logic.advanceLockstep(value, true), -Infinity);
  expectRefusals('tickRate', (tickRate) => Object.assign(logic, { tickRate }));
  expectRefusals('fps', (value) => logic.floorRenderFps(value));
  expect(() => logic.advance(Infinity)).toThrow(/deltaMs must be finite/);
  expect(() => logic.advanceLockstep(1, 'yes')).toThrow(/ready must be true or false/);
  expect(() => Object.assign(logic, { halted: 1 })).toThrow(/halted/);
  expect(() => logic.frameStepMs({ ignorefrozen: true })).toThrow(/Unknown option/);
  expect([logic.alpha, logic.tickRate, logic.frameStepMs()]).toEqual([0.5, 30, T / 2]);

  for (const name of [
    'tickRate',
    'maxCatchUpMs',
    'maxTicksPerFrame',
    'baseRate',
    'jitterMs',
    'timeScale',
  ]) {
    expectRefusals(name, (value) => new FixedTimestep({ [name]: value }));
  }
  expectRefusals('frames', (value) => scaleFrames(value, { from: 30, to: 60 }));
  expectRefusals('from', (from) => scaleFrames(1, { from, to: 60 }));
  expect(() => resolveTickRate({ mode: 'arcade' })).toThrow(/mode must be one of/);
  expect(() => resolveTickRate({ mode: 'skirmish', requested: '60' })).toThrow(TypeError);
});
