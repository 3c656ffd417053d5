import { microseconds } from '../../dist/cli/table';
import { builds, inTurns, noMoreThanAgainst, runProbe } from './builds';
import type { Options } from './options';
import type { Outcome } from './outcome';
import { mean, measuredBy } from './paired';

export function compareStatsCost({ against, short, rounds = short ? 4 : 10 }: Options): Outcome {
  const timesMs = inTurns(builds(against), rounds, (checkout) => runProbe('stats', checkout));
  const rows = Object.entries(timesMs);
  const costsMs = Object.fromEntries(rows.map(([name, times]) => [name, measuredBy(times)]));
  const data = { version: 1 as const, costsMs };
  return {
    conditions:
      'CPU time of the median call on a full default window, with new frames for each call',
    table: [['', 'stats(), µs'], ...rows.map(([name, times]) => [name, microseconds(mean(times))])],
    verdicts: [],
    aims: [noMoreThanAgainst('the cost of stats()', timesMs)],
    remarks: [],
    data,
  };
}
