import { nearestRank } from '../../lib/stats/summary';

/** The result of `run` for each of the seeds from 1 to `count`. */
export function overSeeds<T>(count: number, run: (seed: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => run(index + 1));
}

/** A table cell: the median, and the largest in brackets. */
export function medianAndWorst(values: number[], digits: number): string {
  const sorted = Float64Array.from(values).sort();
  const show = (perMille: number) => {
    const value = nearestRank(sorted, perMille);
    return value === Infinity ? 'never' : value.toFixed(value < 100 ? digits : 0);
  };
  return `${show(500)} (${show(1000)})`;
}

/** A table cell: how many of the runs met their target. */
export function met<T>(runs: T[], test: (run: T) => boolean): string {
  return `${runs.filter(test).length} of ${runs.length}`;
}
