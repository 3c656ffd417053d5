import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nearestRank } from '../../stats/summary';
import { PAGE_DATA, scriptJson } from '../../trace/formats/json';
import { type Point, thin } from '../thin';
import { conclusion } from './conclusion';
import type { Entry, Run, Scenario } from './race';
import { figuresOf, intervalsOf, type Report, type Row } from './report';
import { columnsOf, conditionsLine, machineLines, noteLines, tableCells, titleOf } from './text';

/** All that the page shows. Its script sets every string as text, never as markup. */
export type PageData = { machine: string[]; notes: string[]; runs: ReturnType<typeof runData>[] };

const CHART_COLUMNS = 1500;
const PER_MILLE = [
  0, 100, 250, 400, 500, 600, 700, 800, 850, 900, 925, 950, 965, 980, 990, 995, 998, 999,
];
const rounded = (value: number): number => Number(value.toPrecision(6));

function seriesOf(entry: Entry, scenario: Scenario, { name, cpuShare }: Row) {
  // Frame time in ms, against timed seconds, for the first loop.
  const frames: Point[] = [];
  const jitters: number[] = [];
  let seconds = 0;
  for (const { loop, intervalMs, jitterMs } of intervalsOf(entry, scenario)) {
    jitters.push(jitterMs);
    if (loop > 0) continue;
    seconds += intervalMs / 1000;
    frames.push({ x: rounded(seconds), y: rounded(intervalMs) });
  }
  const sorted = Float64Array.from(jitters).sort();
  // Jitter in µs, against 1 / (1 − quantile), which gives each further nine the same width.
  const tail = PER_MILLE.map((perMille) => ({ perMille, x: 1000 / (1000 - perMille) }))
    .filter(({ x }) => x <= sorted.length)
    .map(({ perMille, x }) => ({ x, y: rounded(1000 * nearestRank(sorted, perMille)) }));
  return { name, frames: thin(frames, seconds / CHART_COLUMNS), tail, cpuPercent: 100 * cpuShare };
}

function runData(run: Run) {
  const figures = figuresOf(run);
  const { scenario, rows } = figures;
  const columns = columnsOf(figures);
  const headings = columns.map(({ heading, unit }) => (unit ? `${heading}, ${unit}` : heading));
  // The quiet server's row is a yardstick, which has none of the others' work to do.
  const rivals = rows.filter((_, index) => !run.entries[index]?.contender.quiet);
  // For each column, the text of its best value, if it has one.
  const best = columns.map(({ cell, cost }) => {
    const least = Math.min(...rivals.map((row) => cost?.(row) ?? Infinity));
    const winner = rivals.find((row) => cost?.(row) === least);
    return winner && cell(winner);
  });
  return {
    title: titleOf(scenario),
    conclusion: conclusion(rivals),
    conditions: conditionsLine(scenario),
    headings: ['Contender', ...headings],
    rows: tableCells(figures).slice(1),
    best: [undefined, ...best],
    series: run.entries.map((entry, index) => seriesOf(entry, scenario, rows[index] as Row)),
  };
}

/** One page that needs no network: the chart library and the data are inside it. */
export function htmlPage(runs: Run[], report: Report): string {
  const [machine, notes] = [machineLines(report), noteLines(report)];
  const data: PageData = { machine, notes, runs: runs.map(runData) };
  const template = readFileSync(join(__dirname, '..', 'report.html'), 'utf8');
  return template.replace(PAGE_DATA, () => scriptJson(data));
}
