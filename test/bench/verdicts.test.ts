import { expect, test } from 'vitest';
import { summary } from '../../bench/compare/outcome';
import { pairedDifference, pairedRatio } from '../../bench/compare/paired';
import { judge, leadAtLeast, ratioAtMost, shareAtLeast } from '../../bench/compare/targets';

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

test('a target at a priority that was refused is not judged, nor counted as met', () => {
  const priority = { requested: 'realtime', granted: 'normal', reason: 'no privilege' };
  const refused = verdict(shareAtLeast('realtime', 98), { realtime: { within50us: 1, priority } });
  expect(summary(new Map([['busy', [refused, { met: true, text: '' }]]]))).toMatch(
    /1 of 2 are met[\s\S]*Not judged: busy, .*no privilege/,
  );
});
