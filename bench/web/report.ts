import { microseconds, percent } from '../../lib/cli/table';
import { type Summary, summarize } from '../../lib/stats/summary';
import { markdownTable } from '../compare/markdown';
import type { Round } from './probe';

export interface Entry {
  place: string;
  name: string;
  intervalMs: number | undefined;
  rounds: (Round & { cpuShare: number })[];
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function figuresOf({ rounds }: Entry, hz: number) {
  const intervals = rounds.flatMap(({ times }) =>
    times.slice(1).map((time, index) => time - (times[index] as number)),
  );
  const seconds = sum(intervals) / 1000;
  const total = (key: 'ticks' | 'early' | 'cpuShare' | 'spinShare'): number =>
    sum(rounds.map((round) => round[key]));
  return {
    fps: intervals.length / seconds,
    tickRate: total('ticks') / seconds,
    early: total('early'),
    jitter: summarize(intervals.map((ms) => Math.abs(ms - 1000 / hz))) as Summary,
    cpuShare: total('cpuShare') / rounds.length,
    spinShare: total('spinShare') / rounds.length,
  };
}

export function formatReport(entries: Entry[], hz: number): string {
  const head = ['Where, what', 'Frames/s', 'Ticks/s', 'Early', 'p50', 'p90', 'P99', 'Spin', 'CPU'];
  const rows = entries.map((entry) => {
    const { fps, tickRate, early, jitter, spinShare, cpuShare } = figuresOf(entry, hz);
    const ofLoop = (cell: string): string => (entry.intervalMs === undefined ? cell : '');
    return [
      `${entry.place}: ${entry.name}`,
      fps.toFixed(2),
      ofLoop(tickRate.toFixed(2)),
      ofLoop(String(early)),
      ...[jitter.p50, jitter.p90, jitter.p99].map(microseconds),
      ofLoop(percent(spinShare)),
      percent(cpuShare),
    ];
  });
  return markdownTable([head, ...rows]);
}
