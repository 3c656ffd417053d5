// Browsers round their timestamps: to 5 µs when isolated, else to 0.1 ms or to a whole 1 ms.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DeltaSmoother, FixedTimestep, FrameScaler, FrameStats } from '../../lib/timing';
import { RefreshEstimator } from '../../lib/timing/refresh-estimator';
import { gapsOf, limitFrames, R, refreshTimes, sum } from './support';

const displays = fc.record({
  refreshRate: fc.oneof(
    fc.integer({ min: 24, max: 500 }),
    fc.integer({ min: 24_000, max: 500_000 }).map((milliHertz) => milliHertz / 1000),
    fc.constantFrom(59.94, 60, 119.88, 144, 165, 240, 360, 480),
  ),
  grainMs: fc.constantFrom(0.005, 0.1, 1),
  startMs: fc.nat(1e9).map((us) => us / 1000),
});

/** Runs `check` on the first `count` timestamps of many displays. */
function forAnyDisplay(count, extra, check) {
  const property = fc.property(displays, extra, ({ refreshRate, grainMs, startMs }, value) => {
    const stamps = refreshTimes(refreshRate, count, grainMs, startMs);
    check({ stamps, refreshRate, refreshMs: 1000 / refreshRate, grainMs }, value);
  });
  fc.assert(property, { numRuns: 100 });
}

const notOne = (ticks) => ticks.filter((count) => count !== 1);
const indexesOf = (frames, stamps) => {
  const indexes = new Map(stamps.map((time, n) => [time, n]));
  return frames.map(({ time }) => indexes.get(time));
};

test('the refresh is estimated within 0.2%, even when frames are missed', () => {
  forAnyDisplay(2000, fc.integer({ min: 4, max: 100 }), ({ stamps, refreshMs }, missEvery) => {
    const estimator = new RefreshEstimator();
    for (const gapMs of gapsOf(stamps.filter((_, n) => n % missEvery))) estimator.add(gapMs);
    expect(Math.abs(estimator.periodMs / refreshMs - 1)).toBeLessThan(0.002);
  });
});

describe('FixedTimestep with jitterMs', () => {
  test('ticks once in each of 10,000 frames at 60 Hz', () => {
    const logic = new FixedTimestep({ tickRate: 60, jitterMs: 0.1 });
    const deltas = gapsOf(refreshTimes(60, 10_001, 0.1));
    expect(notOne(deltas.map((deltaMs) => logic.advance(deltaMs)))).toEqual([]);
  });

  test.each([
    [59.94, 2],
    [60.06, 0],
  ])('on %d Hz has only the frames of %d ticks that keep time', (refreshRate, ticks) => {
    const logic = new FixedTimestep({ tickRate: 60, jitterMs: 1 });
    const deltas = gapsOf(refreshTimes(refreshRate, 9500, 1));
    const uneven = notOne(deltas.map((deltaMs) => logic.advance(deltaMs)));
    expect(uneven).toEqual(Array(ticks ? 9 : 10).fill(ticks));
  });

  test('spaces its ticks evenly at any whole ratio to the refresh', () => {
    const ratios = fc.constantFrom([1, 1], [1, 2], [1, 3], [1, 6], [2, 1]);
    forAnyDisplay(601, ratios, ({ stamps, refreshRate, grainMs }, [ticks, frames]) => {
      const tickRate = (refreshRate * ticks) / frames;
      // Noise of half a tick or more cannot be told from a tick.
      fc.pre(grainMs < 500 / tickRate);
      const logic = new FixedTimestep({ tickRate, jitterMs: grainMs });
      const counts = gapsOf(stamps).map((deltaMs) => logic.advance(deltaMs));
      const uneven = counts.filter((count, n) => count !== ((n + 1) % frames ? 0 : ticks));
      expect([uneven, logic.droppedTicks]).toEqual([[], 0]);
    });
  });
});

test('DeltaSmoother finds the refresh, steps by it and keeps time', () => {
  forAnyDisplay(1500, fc.boolean(), ({ stamps, refreshRate, refreshMs }, given) => {
    const smoother = new DeltaSmoother({ refreshRate: given ? refreshRate : undefined });
    const deltas = gapsOf(stamps);
    const steps = deltas.map((deltaMs) => smoother.next(deltaMs));
    const off = steps.slice(given ? 0 : 300).map((stepMs) => Math.abs(stepMs / refreshMs - 1));
    expect(Math.max(...off)).toBeLessThan(given ? 1e-9 : 0.1);
    expect(Math.abs(sum(steps) - sum(deltas))).toBeLessThan(refreshMs);
    expect(smoother.refreshRate / refreshRate).toBeCloseTo(1, 2);
  });
});

describe('limitAnimationFrames', () => {
  test.each([
    [180, 'down'],
    [240, 'down'],
    [240, 'up'],
    [360, 'down'],
    [360, 'up'],
  ])('snaps 60 fps to 60 on %d Hz in whole milliseconds, with snap %s', (refreshRate, snap) => {
    const stamps = refreshTimes(refreshRate, 20 * refreshRate, 1);
    const { frames, handle } = limitFrames({ fps: 60, snap }, stamps);
    const gaps = gapsOf(indexesOf(frames, stamps)).slice(10);
    expect(new Set(gaps)).toEqual(new Set([refreshRate / 60]));
    expect(handle.effectiveFps).toBeCloseTo(60);
  });

  test('gives snapped steps that tick a FixedTimestep once each', () => {
    const { frames } = limitFrames({ fps: 60, snap: 'down' }, refreshTimes(60, 10_001, 0.1));
    const logic = new FixedTimestep({ tickRate: 60 });
    expect(notOne(frames.slice(1).map(({ stepMs }) => logic.advance(stepMs)))).toEqual([]);
    expect(frames.at(-1).stepMs).toBe(R);
  });

  test.each([59.94, 60.06])('has only the 7 uneven gaps that 30 fps needs on %d Hz', (rate) => {
    const stamps = refreshTimes(rate, Math.round(120 * rate), 1);
    const gaps = gapsOf(indexesOf(limitFrames({ fps: 30 }, stamps).frames, stamps));
    expect(gaps.filter((gap) => gap !== 2)).toHaveLength(7);
  });

  test('with snap, spaces its frames evenly and steps by whole refreshes', () => {
    const choices = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.constantFrom('down', 'up'));
    forAnyDisplay(1500, choices, ({ stamps, refreshRate, refreshMs }, [every, snap]) => {
      const { frames } = limitFrames({ fps: refreshRate / every, snap }, stamps);
      const settled = frames.filter(({ time }) => time > stamps[200]);
      expect(new Set(gapsOf(indexesOf(settled, stamps)))).toEqual(new Set([every]));
      const off = settled.map(({ stepMs }) => Math.abs(stepMs / (every * refreshMs) - 1));
      expect(Math.max(...off)).toBeLessThan(0.01);
      const steppedMs = sum(frames.slice(1).map(({ stepMs }) => stepMs));
      const lostMs = frames.at(-1).time - frames[0].time - steppedMs;
      expect(Math.abs(lostMs)).toBeLessThan(Math.max(4, refreshMs / 2));
    });
  });

  test('without snap, holds any rate, about half a refresh early at most', () => {
    const shares = fc.integer({ min: 5, max: 100 }).map((percent) => percent / 100);
    forAnyDisplay(1500, shares, ({ stamps, refreshRate, refreshMs, grainMs }, share) => {
      const { frames, handle } = limitFrames({ fps: share * refreshRate }, stamps);
      expect(Math.abs(frames.length - share * stamps.length)).toBeLessThan(2);
      const earliest = Math.max(...frames.map(({ time, deadline }) => deadline - time));
      expect(earliest).toBeLessThan((refreshMs + grainMs) / 2 + 0.25);
      expect(handle.stats().misses.blocked).toBe(0);
    });
  });
});

test.each([-3.2, -300, -1e9])('a delta of %d ms counts as 0', (deltaMs) => {
  const logic = new FixedTimestep();
  const scaler = new FrameScaler();
  scaler.update(deltaMs);
  const results = [logic.advance(deltaMs), logic.advanceLockstep(deltaMs, false), logic.alpha];
  results.push(logic.frameStepMs(), scaler.factor, new DeltaSmoother().next(deltaMs));
  expect(results).toEqual([0, 0, 0, 0, 0, 0]);
});

test('FrameStats takes a time before the last as the last', () => {
  const recorder = new FrameStats();
  for (const time of [200, -100, 220]) recorder.record(time);
  expect(recorder.stats()).toMatchObject({ frames: 3, frameTimeMs: { mean: 10, max: 20 } });
});
