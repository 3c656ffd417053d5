import { microseconds } from '../../dist/cli/table';
import { builds, inTurns, runProbe, versus } from './builds';
import type { Options } from './options';
import type { Outcome } from './outcome';
import { mean, measuredBy } from './paired';
import { noMore } from './targets';

export function compareStatsCost({ against, short, rounds = short ? 4 : 10 }: Options): Outcome {
  const timesMs = inTurns(builds(against), rounds, (checkout) => runProbe('stats', checkout));
  const rows = Object.entries(timesMs);
  const [released, other] = ['released', 'against'].map((rival) =>
    versus('the cost of stats()', timesMs, rival),
  );
  const costsMs = Object.fromEntries(rows.map(([name, times]) => [name, measuredBy(times)]));
  const data = { version: 1 as const, costsMs };
  return {
    conditions:
      'CPU time of the median call on a full default window, with new frames for each call',
    table: [['', 'stats(), µs'], ...rows.map(([name, times]) => [name, microseconds(mean(times))])],
    verdicts: [],
    aims: released ? [noMore(released)] : [],
    remarks: other ? [other.text] : [],
    data,
  };
}
