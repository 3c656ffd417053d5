// The project's targets, each judged as a ratio or a difference within one run.

import type { Row } from '../../dist/cli/bench/report';
import { RIVALS } from './contenders';

export interface Results {
  row(id: string): Row;
  /** The same figures for each round alone. Round n of every contender ran at about one time. */
  rounds(id: string): Row[];
  /** How often a CPU quota stopped the contender's process. */
  throttles(id: string): number;
}

export type Target = (results: Results) => { met: boolean; text: string };
type Percentile = 'p50' | 'p90' | 'p99';

const points = (row: Row): number => 100 * (row.within50us ?? 0);
const jitter = (row: Row, at: Percentile): number => row.jitterMs?.[at] ?? NaN;

export const shareNear =
  (id: string, rival: string, slack: number): Target =>
  ({ row }) => {
    const lead = points(row(id)) - points(row(rival));
    const text = `${id}: share within 50 µs is ${lead.toFixed(1)} points from ${rival}'s (at least ${-slack})`;
    return { met: lead >= -slack, text };
  };

export const shareAtLeast =
  (id: string, least: number): Target =>
  ({ row }) => ({
    met: points(row(id)) >= least,
    text: `${id}: share within 50 µs is ${points(row(id)).toFixed(1)}% (at least ${least})`,
  });

export const tailNearSpin: Target = ({ row }) => {
  const ratio = jitter(row('async'), 'p99') / jitter(row('pure-spin'), 'p99');
  return {
    met: ratio <= 2,
    text: `async: P99 is ${ratio.toFixed(2)} times pure-spin's (at most 2)`,
  };
};

export const beatsSetInterval =
  (id: string, at: Percentile, times: number): Target =>
  ({ row }) => {
    const ratio = jitter(row('set-interval'), at) / jitter(row(id), at);
    const text = `${id}: ${at} is ${ratio.toFixed(1)} times lower than set-interval's (at least ${times})`;
    return { met: ratio >= times, text };
  };

export const cheaperThanSpin =
  (id: string, times: number): Target =>
  ({ row }) => {
    const ratio = row('pure-spin').cpuShare / row(id).cpuShare;
    return {
      met: ratio >= times,
      text: `${id}: CPU is 1/${ratio.toFixed(1)} of pure-spin's (at most 1/${times})`,
    };
  };

/** Whether the mean is more than two standard errors above zero. */
function clearlyPositive(values: number[]): boolean {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return mean > 2 * Math.sqrt(squares / (values.length - 1) / values.length);
}

export const unbeaten =
  (id: string): Target =>
  ({ row, rounds }) => {
    const ours = rounds(id);
    const leads = (rival: string, score: (row: Row) => number): boolean =>
      clearlyPositive(
        rounds(rival)
          .slice(0, ours.length)
          .map((theirs, n) => score(theirs) - score(ours[n] as Row)),
      );
    const winners = RIVALS.filter(({ blocks }) => blocks === row(id).blocks)
      .map((rival) => rival.id)
      .filter((rival) => leads(rival, points) && leads(rival, ({ cpuShare }) => -cpuShare));
    const text = `${id}: both more precise and cheaper, beyond noise: ${winners.join(', ') || 'none'}`;
    return { met: winners.length === 0, text };
  };

export const exactWithin =
  (cores: number): Target =>
  ({ row }) => {
    const { rateError, cpuShare } = row('async');
    const errorPercent = 100 * (rateError ?? NaN);
    const text = `async: worst rate is off by ${errorPercent.toFixed(3)}% (at most 0.1), on ${cpuShare.toFixed(3)} of a core (at most ${cores})`;
    return { met: errorPercent <= 0.1 && cpuShare <= cores, text };
  };

export const notThrottledBySpin: Target = ({ throttles }) => ({
  met: throttles('async') <= throttles('no-spin'),
  text: `async: throttled ${throttles('async')} times (at most no-spin's ${throttles('no-spin')}; a fixed 1 ms: ${throttles('1ms')})`,
});
