import { expect, test } from 'vitest';
import { drawChart } from '../../bench/chart/draw';
import { BUILT_IN, OURS } from '../../lib/cli/bench/contenders';

const report = {
  scenario: { rates: [144] },
  machine: { cpu: 'R&D <chip>', cores: 2, os: 'linux 6.1', runtime: 'Node 20' },
  rows: [...OURS, ...BUILT_IN, { id: 'nanotimer' }].map(({ id }) => ({
    id,
    jitterMs: { p50: id === 'async' ? 0.25 : 0.5, p99: 2 },
    cpuShare: id === 'async' ? 0 : 1,
  })),
};

test('bars are in proportion within a column, and text stays text', () => {
  const svg = drawChart(report);
  const widths = [...svg.matchAll(/<rect x.* width="(\d+)"/g)].map(([, width]) => Number(width));
  const longest = Math.max(...widths);
  expect(widths.slice(0, 4)).toEqual([longest / 2, longest, 1, longest]);
  expect(svg).toContain('>250 µs<');
  expect(svg).toContain('R&amp;D &lt;chip>');
});

test('results that lack a contender are refused', () => {
  expect(() => drawChart({ ...report, rows: report.rows.slice(1) })).toThrow('"async"');
});
