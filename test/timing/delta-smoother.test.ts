import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeltaSmoother } from '../../lib/timing';
import { expectRefusals, near, R, seeded, sum, times } from './support';

const smooth = (smoother, deltas) => deltas.map((deltaMs) => smoother.next(deltaMs));
const at60 = (deltas) => smooth(new DeltaSmoother({ refreshRate: 60 }), deltas);

/** The deltas of a vsynced loop that wakes up to `jitterMs` late. */
function vsynced(refreshRate, count, jitterMs) {
  const random = seeded();
  const wakes = times(count + 1, (n) => (n * 1000) / refreshRate + random() * jitterMs);
  return times(count, (n) => wakes[n + 1] - wakes[n]);
}

test('evens out a published 144 Hz sample', () => {
  const sample = [6.854, 7.423, 6.691, 6.707, 7.045, 7.346, 6.513];
  const steps = smooth(new DeltaSmoother({ refreshRate: 144 }), sample);
  expect(steps).toEqual(near(Array(7).fill(6.944), 3));
});

test('hides a hiccup, but not a missed vblank or a stall', () => {
  const deltas = [R, 24.8, 2 * R - 24.8, 26, 2 * R - 26, 2 * R + 1, R - 1, 1000, R];
  expect(at60(deltas).map((stepMs) => stepMs / R)).toEqual(near([1, 1, 1, 1, 1, 2, 1, 60, 1]));
});

test('makes up for a display that is a little slow with single, whole refreshes', () => {
  const counts = at60(vsynced(59.94, 6000, 2)).map((stepMs) => +(stepMs / R).toFixed(6));
  expect(counts.filter((count) => count !== 1)).toEqual([2, 2, 2, 2, 2, 2]);
});

test.each([30, 59.94, 144, 240])('finds a refresh rate of %d by itself', (refreshRate) => {
  const smoother = new DeltaSmoother();
  expect(smoother.refreshRate).toBeNull();
  const steps = smooth(smoother, vsynced(refreshRate, 3000, 100 / refreshRate)).slice(100);
  expect(steps.filter((stepMs) => Math.abs((stepMs * refreshRate) / 1000 - 1) > 0.003)).toEqual([]);
  expect(smoother.refreshRate / refreshRate).toBeCloseTo(1, 3);
});

test('follows a move to another display', () => {
  const smoother = new DeltaSmoother();
  for (const refreshRate of [60, 144, 75, 60]) {
    smooth(smoother, vsynced(refreshRate, 300, 0.5));
    expect(smoother.refreshRate).toBeCloseTo(refreshRate, 0);
  }
});

const random = seeded();
test.each([
  ['free-running', undefined, times(600, () => 5 + 20 * random())],
  ['free-running', 60, times(600, () => 5 + 20 * random())],
  ['55 fps', 60, vsynced(55, 600, 0.2)],
  ['300 fps', 60, vsynced(300, 600, 0.2)],
])('passes %s deltas through at a refresh rate of %s, until vsync is back', (_, rate, deltas) => {
  const smoother = new DeltaSmoother({ refreshRate: rate });
  expect(smooth(smoother, deltas).slice(100)).toEqual(deltas.slice(100));
  expect(smoother.refreshRate).toBeNull();
  expect(smooth(smoother, vsynced(60, 100, 1)).at(-1)).toBeCloseTo(R, 1);
});

test.each([undefined, 60])('steps evenly as 30 fps becomes 60, given %s Hz', (refreshRate) => {
  const deltas = [...Array(100).fill(2 * R), ...Array(100).fill(R)];
  expect(smooth(new DeltaSmoother({ refreshRate }), deltas)).toEqual(near(deltas));
});

test('adds no stutter to steady frames without vsync', () => {
  const chance = seeded(7);
  // Runs of quick frames and runs of slow ones, as a scene gives.
  let slow = false;
  const deltas = times(5000, () => {
    if (chance() < 0.1) slow = !slow;
    return (slow ? 11.8 : 10.8) + 0.3 * chance();
  });
  const steps = smooth(new DeltaSmoother(), deltas);
  expect(steps.filter((stepMs) => Math.abs(stepMs - 11.45) > 2)).toEqual([]);
  expect(Math.abs(sum(steps) - sum(deltas))).toBeLessThan(11);
});

test('a frame that took time never steps by 0', () => {
  const run = fc.tuple(fc.constantFrom(R, 2 * R, R / 2, R - 0.1, 0.9, 8, 11, 41), fc.nat(70));
  fc.assert(
    fc.property(fc.constantFrom(undefined, 60), fc.array(run), (refreshRate, runs) => {
      const deltas = runs.flatMap(([deltaMs, count]) => Array(count).fill(deltaMs));
      const steps = smooth(new DeltaSmoother({ refreshRate }), deltas);
      expect(steps.filter((stepMs, n) => stepMs < deltas[n] / 4)).toEqual([]);
    }),
  );
});

test('loses no time', () => {
  const delta = fc.oneof(
    fc.constant(R),
    fc.nat(50_000).map((us) => us / 1000),
  );
  const deltas = fc.array(delta, { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(fc.constantFrom(undefined, 60), deltas, (refreshRate, measured) => {
      const steps = smooth(new DeltaSmoother({ refreshRate }), measured);
      expect(Math.abs(sum(steps) - sum(measured))).toBeLessThan(refreshRate ? R : 50);
    }),
  );
});

test('gives no NaN and no negative step', () => {
  const delta = fc.double({ min: 0, noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(fc.constantFrom(undefined, 0.001, 1e5), fc.array(delta), (refreshRate, values) => {
      const deltas = values.flatMap((value) => Array(40).fill(value));
      const steps = smooth(new DeltaSmoother({ refreshRate }), deltas);
      expect(steps.filter((stepMs) => !(stepMs >= 0 && stepMs < Infinity))).toEqual([]);
    }),
  );
});

test('bad input is a clear error that changes nothing', () => {
  const smoother = new DeltaSmoother({ refreshRate: 60 });
  expectRefusals('deltaMs', (value) => smoother.next(value), -Infinity);
  expectRefusals('refreshRate', (refreshRate) => new DeltaSmoother({ refreshRate }));
  expect(smoother.next(17)).toBe(R);
});
