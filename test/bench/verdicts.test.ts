import { expect, test } from 'vitest';
import { anyMissed, section, summary } from '../../bench/compare/outcome';
import { pairedDifference, pairedRatio } from '../../bench/compare/paired';
import { rangesSection } from '../../bench/compare/ranges';
import {
  asPreciseAs,
  everyMessageServed,
  excessAtMost,
  judge,
  leadAtLeast,
  noMoreThan,
  onCalmHost,
  ratioAtLeast,
  ratioAtMost,
  shareAtLeast,
} from '../../bench/compare/targets';

const resultsOf = (rows) => ({ row: (id) => ({ id, ...rows[id] }), rounds: (id) => [rows[id]] });
const verdict = (target, rows) => judge(target, resultsOf(rows), Object.keys(rows));

test('a disturbance that falls on both sides of a pair adds no noise', () => {
  const theirs = { overall: 8, rounds: [2, 20, 2] };
  expect(pairedRatio({ overall: 4, rounds: [1, 10, 1] }, theirs).text).toBe('0.50 ± 0.00');
  expect(pairedDifference({ overall: 9, rounds: [3, 21, 3] }, theirs).text).toBe('+1.0 ± 0.0');
});

test("noise is two standard errors, and a rival's extra rounds have no pair", () => {
  const [ours, theirs] = [
    [1, 3],
    [4, 4, 100],
  ].map((rounds) => ({ overall: rounds[0], rounds }));
  expect(pairedDifference(ours, theirs).text).toBe('-3.0 ± 2.0');
});

test.each([
  [ratioAtMost('a', 'CPU', 0.7, 'b'), true],
  [ratioAtMost('a', 'CPU', 0.4, 'b'), false],
  [leadAtLeast('a', -2, 'b'), true],
  [leadAtLeast('a', 0, 'b'), false],
  [shareAtLeast('a', 98), false],
  [ratioAtMost('a', 'CPU', 0.7, 'absent'), null],
])('target %# is judged by the figures', (target, met) => {
  const rows = { a: { cpuShare: 0.02, within50us: 0.9 }, b: { cpuShare: 0.04, within50us: 0.91 } };
  expect(verdict(target, rows).met).toBe(met);
});

const working = (p99, mean, served, slicesPerSecond) => ({
  jitterMs: { p99 },
  otherWork: { sent: 10, served, waitMs: { mean }, slicesPerSecond },
});

test.each([
  [excessAtMost('a', 'mean wait', 0.7, 'b'), false],
  [excessAtMost('a', 'mean wait', 1.4, 'b'), true],
  [ratioAtLeast('a', 'rate of slices', 0.9, 'b'), false],
  [everyMessageServed('a'), false],
  [everyMessageServed('b'), true],
  [onCalmHost(ratioAtMost('a', 'P99', 0.3, 'set-interval'), 0.3), false],
  [onCalmHost(ratioAtMost('a', 'P99', 0.1, 'set-interval'), 0.1), null],
])('target %# of a working program is judged by the figures', (target, met) => {
  const [a, b] = [working(0.5, 1.4, 9, 80), working(1, 0.4, 10, 100)];
  expect(verdict(target, { a, b, 'set-interval': b, quiet: working(0.2) }).met).toBe(met);
});

test('a target at a priority that was refused is not judged, nor counted as met', () => {
  const priority = { requested: 'realtime', granted: 'normal', reason: 'no privilege' };
  const refused = verdict(shareAtLeast('realtime', 98), { realtime: { within50us: 1, priority } });
  expect(summary(new Map([['busy', [refused, { met: true, text: '' }]]]))).toMatch(
    /1 of 2 are met[\s\S]*Not judged: busy, .*no privilege/,
  );
});

/** Judges a against b, whose figure is 0.5 in every round. */
function overRounds(target, field, ours) {
  const rounds = (id) => ours.map((value) => ({ [field]: id === 'a' ? value : 0.5 }));
  const row = (id) => ({ [field]: id === 'a' ? ours.reduce((x, y) => x + y) / ours.length : 0.5 });
  return target.judge({ row, rounds });
}

test.each([
  ['within the noise', [0.45, 0.53, 0.49], true],
  ['beyond the noise', [0.48, 0.49, 0.485], false],
  ['in a single round', [0.49], false],
])('a tie is judged on a loss %s', (_, shares, met) => {
  const verdict = { met, text: expect.stringContaining('allowing for the ±') };
  expect(overRounds(asPreciseAs('a', 'b'), 'within50us', shares)).toMatchObject(verdict);
  const costs = shares.map((share) => 1 - share);
  expect(overRounds(noMoreThan('a', 'CPU', 'b'), 'cpuShare', costs)).toMatchObject(verdict);
});

test('a target with a number makes no allowance for noise', () => {
  expect(overRounds(ratioAtMost('a', 'CPU', 0.7, 'b'), 'cpuShare', [0.2, 0.52]).met).toBe(false);
  expect(overRounds(leadAtLeast('a', -4, 'b'), 'within50us', [0.3, 0.6]).met).toBe(false);
});

test('only a missed target fails a run', () => {
  const run = (...mets) => new Map(mets.map((met, n) => [`${n}`, [{ met, text: '' }]]));
  expect(anyMissed(run(true, null))).toBe(false);
  expect(anyMissed(run(true, false, null))).toBe(true);
});

const outcomeOf = (p99, cpuShare) => ({
  table: [
    ['', 'P99', 'Blocks'],
    ['a', p99, 'no'],
  ],
  verdicts: [],
  aims: [verdict(ratioAtMost('a', 'CPU', 3, 'b'), { a: { cpuShare }, b: { cpuShare: 0.01 } })],
  remarks: [],
});

test('an aim that is not reached is printed', () => {
  expect(section('idle', outcomeOf('90', 0.04))).toContain('Aim not reached: a: CPU is 4.00 times');
});

test('repeated runs give the range of each figure, in the order of numbers', () => {
  const runs = [outcomeOf('1200', 0.11), outcomeOf('95.5', 0.026), outcomeOf('-', 0.04)];
  const text = rangesSection('idle', runs);
  expect(text).toMatch(/\| a +\| 95.5 to 1200 \| +no \|/);
  expect(text).toContain("Aim met in 1 of 3: a: CPU is 2.60 to 11.00 times b's");
});
