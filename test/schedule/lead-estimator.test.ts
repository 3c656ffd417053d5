import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LeadEstimator } from '../../lib/schedule/lead-estimator';
import { Noise } from '../../sim/noise';
import { WORKLOADS } from '../../sim/workloads';

const steady = (ms) => (noise) => noise.logNormal(ms, 0.1);

function play(estimator, workMs, frames, seed = 1) {
  const noise = new Noise(seed);
  let leads = 0;
  let overruns = 0;
  for (let n = 0; n < frames; n++) {
    const neededMs = workMs(noise, n);
    leads += Math.min(estimator.leadMs, 1000 / 60);
    if (neededMs > estimator.leadMs) overruns += 1;
    estimator.record(neededMs);
  }
  return { meanLeadMs: leads / frames, overruns, share: overruns / frames };
}

function settled(missRate, ms) {
  const estimator = new LeadEstimator(missRate);
  play(estimator, steady(ms), 1200);
  return estimator;
}

it.each(WORKLOADS)('keeps a short lead with few overruns on $name', ({ workMs, maxLeadMs }) => {
  for (let seed = 1; seed <= 10; seed++) {
    const { meanLeadMs, share } = play(new LeadEstimator(0.01), workMs, 14_400, seed);
    expect(share).toBeLessThan(0.015);
    expect(meanLeadMs).toBeLessThan(maxLeadMs);
  }
});

describe.each([0.0001, 0.001, 0.01, 0.1, 0.5])('with a missRate of %s', (missRate) => {
  it('overruns about that often', () => {
    const { share } = play(new LeadEstimator(missRate), steady(3), 300_000);
    expect(share / missRate).toBeGreaterThan(0.4);
    expect(share / missRate).toBeLessThan(1.5);
  });

  it('ignores a lone spike', () => {
    const estimator = settled(missRate, 3);
    const before = estimator.leadMs;
    estimator.record(5000);
    expect(estimator.leadMs).toBe(before);
    expect(play(estimator, steady(3), 60).meanLeadMs).toBeLessThan(before * 1.1);
  });

  it('follows a heavier scene, and comes back within 4 s', () => {
    const estimator = settled(missRate, 2);
    const before = estimator.leadMs;
    play(estimator, steady(8), missRate > 0.01 ? 20 : 3);
    expect(estimator.leadMs).toBeGreaterThan(6);
    play(estimator, steady(8), 600);
    play(estimator, steady(2), 240);
    expect(estimator.leadMs).toBeLessThan(before * 1.2);
  });
});

it.each([
  ['every other frame', (n) => n % 2 === 0],
  ['four frames in every 120', (n) => n % 120 < 4],
])('covers heavy work in %s', (_, isHeavy) => {
  const workMs = (noise, n) => noise.logNormal(isHeavy(n) ? 8 : 2, 0.05);
  const { meanLeadMs, share } = play(new LeadEstimator(0.01), workMs, 14_400);
  expect(share).toBeLessThan(0.015);
  expect(meanLeadMs).toBeLessThan(10);
});

it('forgets slow first frames', () => {
  const estimator = new LeadEstimator(0.01);
  play(estimator, (noise, n) => (n < 3 ? 80 : noise.logNormal(3, 0.1)), 300);
  expect(estimator.leadMs).toBeLessThan(4.5);
});

it('gives a finite lead of 0 or more, whatever it is told', () => {
  const needs = fc.array(fc.double({ min: -1, max: 1e9, noNaN: true }), { size: 'large' });
  fc.assert(
    fc.property(fc.constantFrom(0.0001, 0.01, 0.5), needs, (missRate, values) => {
      const estimator = new LeadEstimator(missRate);
      return values.every((neededMs) => {
        estimator.record(neededMs);
        return estimator.leadMs >= 0 && Number.isFinite(estimator.leadMs);
      });
    }),
    { seed: 1 },
  );
});
