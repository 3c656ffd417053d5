import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nearestRank } from '../../stats/summary';
import { PAGE_DATA, scriptJson } from '../../trace/formats/page-json';
import { conclusion } from './conclusion';
import type { Entry, Run, Scenario } from './race';
import { figuresOf, intervalsOf, type Report, type Row } from './report';
import { columnsOf, conditionsLine, machineLines, noteLines, tableCells, titleOf } from './text';

type Point = { x: number; y: number };

/** All that the page shows. Its script sets every string as text, never as markup. */
export interface PageData {
  machine: string[];
  notes: string[];
  runs: RunData[];
}

export interface RunData {
  title: string;
  conclusion: string;
  conditions: string;
  table: string[][];
  /** For each column, the text of its best value, if it has one. */
  best: (string | null)[];
  series: {
    name: string;
    /** Frame time in ms, against timed seconds, for the first loop. */
    frames: Point[];
    /** Jitter in µs, against 1 / (1 − quantile), which gives each further nine the same width. */
    tail: Point[];
    cpuPercent: number;
  }[];
}

const MOST_POINTS = 3000;
const PER_MILLE = [
  0, 100, 250, 400, 500, 600, 700, 800, 850, 900, 925, 950, 965, 980, 990, 995, 998, 999,
];
const rounded = (value: number): number => Number(value.toPrecision(6));

/** Keeps the shortest and longest frame of each stretch, so that no spike is lost. */
function thin(points: Point[]): Point[] {
  if (points.length <= MOST_POINTS) return points;
  const size = Math.ceil((2 * points.length) / MOST_POINTS);
  const kept: Point[] = [];
  for (let start = 0; start < points.length; start += size) {
    const byTime = points.slice(start, start + size).sort((a, b) => a.y - b.y);
    kept.push(...[byTime[0] as Point, byTime.at(-1) as Point].sort((a, b) => a.x - b.x));
  }
  return kept;
}

function seriesOf(
  entry: Entry,
  scenario: Scenario,
  { name, cpuShare }: Row,
): RunData['series'][number] {
  const frames: Point[] = [];
  const jitters: number[] = [];
  let elapsedMs = 0;
  for (const { loop, intervalMs, jitterMs } of intervalsOf(entry, scenario)) {
    jitters.push(jitterMs);
    if (loop > 0) continue;
    elapsedMs += intervalMs;
    frames.push({ x: rounded(elapsedMs / 1000), y: rounded(intervalMs) });
  }
  const sorted = Float64Array.from(jitters).sort();
  const tail = PER_MILLE.map((perMille) => ({ perMille, x: 1000 / (1000 - perMille) }))
    .filter(({ x }) => x <= sorted.length)
    .map(({ perMille, x }) => ({ x, y: rounded(1000 * nearestRank(sorted, perMille)) }));
  return { name, frames: thin(frames), tail, cpuPercent: rounded(100 * cpuShare) };
}

function runData(run: Run): RunData {
  const figures = figuresOf(run);
  const { scenario, rows } = figures;
  const columns = columnsOf(figures);
  const headings = columns.map(({ heading, unit }) => (unit ? `${heading}, ${unit}` : heading));
  // The quiet server's row is a yardstick, which has none of the others' work to do.
  const rivals = rows.filter((_, index) => !run.entries[index]?.contender.quiet);
  const best = columns.map(({ cell, cost }) => {
    const costOf = (row: Row): number => cost?.(row) ?? Infinity;
    const [winner] = rivals
      .filter((row) => costOf(row) < Infinity)
      .sort((a, b) => costOf(a) - costOf(b));
    return winner ? cell(winner) : null;
  });
  return {
    title: titleOf(scenario),
    conclusion: conclusion({ rows: rivals }),
    conditions: conditionsLine(scenario),
    table: [['Contender', ...headings], ...tableCells(figures).slice(1)],
    best: [null, ...best],
    series: run.entries.map((entry, index) => seriesOf(entry, scenario, rows[index] as Row)),
  };
}

/** One page that needs no network: the chart library and the data are inside it. */
export function htmlPage(runs: Run[], report: Report): string {
  const data: PageData = {
    machine: machineLines(report),
    notes: noteLines(report),
    runs: runs.map(runData),
  };
  const template = readFileSync(join(__dirname, '..', 'report.html'), 'utf8');
  return template.replace(PAGE_DATA, () => scriptJson(data));
}
