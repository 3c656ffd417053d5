import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { nearestRank } from '../../stats/summary';
import { PAGE_DATA, scriptJson } from '../../trace/formats/page-json';
import { conclusion } from './conclusion';
import type { Entry } from './race';
import { intervalsOf, type Report } from './report';
import { headingLines, noteLines, tableCells } from './text';

type Point = { x: number; y: number };

/** All that the page shows. Its script sets every string as text, never as markup. */
export interface PageData {
  conclusion: string;
  heading: string[];
  table: string[][];
  notes: string[];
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
/** The terminal has no room for these, and gives them in a note. */
const HEADINGS: Record<string, string> = {
  '': 'Contender',
  Rate: 'Rate, fps',
  p50: 'p50, µs',
  p90: 'p90, µs',
  P99: 'P99, µs',
  Max: 'Max, µs',
  'Loop delay': 'Loop delay, µs',
};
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

function seriesOf(entry: Entry, report: Report, index: number): PageData['series'][number] {
  const { name, cpuShare } = report.rows[index] as Report['rows'][number];
  const frames: Point[] = [];
  const jitters: number[] = [];
  let elapsedMs = 0;
  for (const { loop, intervalMs, jitterMs } of intervalsOf(entry, report.scenario)) {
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

/** One page that needs no network: the chart library and the data are inside it. */
export function htmlPage(entries: Entry[], report: Report): string {
  const [headings = [], ...rows] = tableCells(report);
  const data: PageData = {
    conclusion: conclusion(report),
    heading: headingLines(report),
    table: [headings.map((heading) => HEADINGS[heading] ?? heading), ...rows],
    notes: noteLines(report),
    series: entries.map((entry, index) => seriesOf(entry, report, index)),
  };
  const template = readFileSync(join(__dirname, '..', 'report.html'), 'utf8');
  return template.replace(PAGE_DATA, () => scriptJson(data));
}
