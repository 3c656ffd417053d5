import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crossedFrames, FrameScaler } from '../../lib/timing';
import { expectRefusals, near, seeded, sum, times } from './support';

const RATES = [25, 60, 144, 250];
const between = (min, max) => fc.double({ min, max, noNaN: true });

/** Calls `frame` for each frame of `seconds` at `fps`, and returns what it returned. */
function play(fps, seconds, frame, random) {
  const scaler = new FrameScaler({ referenceFps: 25, random });
  return times(fps * seconds, () => {
    scaler.update(1000 / fps);
    return frame(scaler);
  });
}

test.each([
  [25, 1, 0.125, 0.8],
  [60, 0.416667, 0.052083, 0.911215],
  [144, 0.173611, 0.021701, 0.962001],
  [250, 0.1, 0.0125, 0.977933],
])('at %d fps the factor is %d, chance(8) %d and decay(0.8) %d', (fps, factor, odds, decay) => {
  const rolls = [odds - 1e-6, odds + 1e-6];
  const scaler = new FrameScaler({ referenceFps: 25, random: () => rolls.shift() });
  scaler.update(1000 / fps);
  expect([scaler.factor, scaler.scale(-1), scaler.decay(0.8), scaler.ease(0.2)]).toEqual(
    near([factor, -factor, decay, 1 - decay]),
  );
  expect([scaler.chance(8), scaler.chance(8)]).toEqual([true, false]);
  expect(sum(play(fps, 1, ({ wholeFrames }) => wholeFrames))).toBe(25);
});

test('below the reference rate, the world slows down', () => {
  expect(play(10, 1, (scaler) => [scaler.factor, scaler.wholeFrames])).toEqual(
    times(10, () => [1, 1]),
  );
});

test('a scaled world ends in the same state at every rate', () => {
  const worlds = fc.tuple(between(-50, 50), between(0.5, 1.05), between(0, 1), fc.nat(3));
  fc.assert(
    fc.property(worlds, ([speed, fade, follow, seconds]) => {
      const [reference, ...others] = RATES.map((fps) => {
        const world = { x: 0, light: 1, camera: 0, counter: 0 };
        play(fps, seconds, (scaler) => {
          world.x += scaler.scale(speed);
          world.light *= scaler.decay(fade);
          world.camera += (100 - world.camera) * scaler.ease(follow);
          world.counter += scaler.wholeFrames;
        });
        return Object.values(world);
      });
      for (const state of others) expect(state).toEqual(near(reference));
    }),
  );
});

test.each(RATES)('sparks come as often at %d fps', (fps) => {
  // 1,250 are expected, with a standard deviation of 35.
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e9 }), (seed) => {
      const sparks = sum(play(fps, 400, (scaler) => scaler.chance(8), seeded(seed)));
      expect(Math.abs(sparks - 1250)).toBeLessThan(160);
    }),
    { numRuns: 5 },
  );
});

test('no valid input gives NaN', () => {
  const any = between(0, Number.MAX_VALUE);
  fc.assert(
    fc.property(between(0.001, 1e5), any, any, between(0, 1), (referenceFps, deltaMs, k, share) => {
      const scaler = new FrameScaler({ referenceFps });
      scaler.update(deltaMs);
      const { factor, wholeFrames } = scaler;
      const results = [factor, wholeFrames, scaler.scale(-k), scaler.decay(k), scaler.ease(share)];
      expect(results.every(Number.isFinite)).toBe(true);
    }),
  );
});

test.each([
  [
    [1.8, 3.1],
    [2, 3],
  ],
  [[2, 2.25], []],
  [[9.5, 0.5, 10], [0]],
  [[1.5, 2], [2]],
  [
    [7.5, 1, 10],
    [8, 9, 0, 1],
  ],
  [
    [8.5, 11, 10],
    [9, 0, 1],
  ],
  [[3, 3, 10], []],
  [[3, 1], []],
])('crossedFrames of %j is %j', (args, frames) => {
  expect(crossedFrames(...args)).toEqual(frames);
});

test('a looping animation crosses every frame once, in order, at any speed', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(639), { maxLength: 50, size: 'max' }), (steps) => {
      let position = 0;
      const crossed = steps.flatMap((step) => {
        const from = position;
        position = (position + step / 64) % 10;
        return crossedFrames(from, position, 10);
      });
      expect(crossed).toEqual(times(Math.floor(sum(steps) / 64), (n) => (n + 1) % 10));
    }),
  );
});

test('bad input is a clear error that changes nothing', () => {
  const scaler = new FrameScaler();
  scaler.update(10);
  expectRefusals('deltaMs', (value) => scaler.update(value), -Infinity);
  expectRefusals('multiplier', (value) => scaler.decay(value));
  expectRefusals('share', (value) => scaler.ease(value));
  expectRefusals('frames', (value) => scaler.chance(value));
  expect(() => scaler.ease(1.5)).toThrow(RangeError);
  expect(() => scaler.chance(0)).toThrow(RangeError);
  expect(() => scaler.scale(NaN)).toThrow(RangeError);
  expect(scaler.factor).toBe(0.25);

  expectRefusals('referenceFps', (referenceFps) => new FrameScaler({ referenceFps }));
  expectRefusals('from', (value) => crossedFrames(value, 1));
  expectRefusals('to', (value) => crossedFrames(1, value));
  expectRefusals('loopLength', (value) => crossedFrames(1, 2, value));
  expect(() => crossedFrames(0, 1e12)).toThrow(/at most 1000000 frames/);
});
