/** Percentiles are exact, by nearest rank. */
export interface Summary {
  mean: number;
  p50: number;
  p90: number;
  p99: number;
  p999: number;
  max: number;
}

/** Where in `length` sorted values the one is that `perMille` thousandths do not exceed. */
function rankOf(length: number, perMille: number): number {
  // Whole-number arithmetic first: 0.99 × 100 is not 99 in floating point.
  return Math.max(0, Math.ceil((perMille * length) / 1000) - 1);
}

/** The value that `perMille` thousandths of the sorted, non-empty values do not exceed. */
export function nearestRank(sorted: ArrayLike<number>, perMille: number): number {
  return sorted[rankOf(sorted.length, perMille)] as number;
}

export function summarize(values: ArrayLike<number>): Summary | null {
  return summarizeInPlace(Float64Array.from(values));
}

/** Reorders `values`, but only as far as the percentiles need: sorting takes ten times as long. */
export function summarizeInPlace(values: Float64Array): Summary | null {
  const { length } = values;
  if (length === 0) return null;
  let sum = 0;
  for (let at = 0; at < length; at++) sum += values[at] as number;
  let from = 0;
  const next = (perMille: number): number => {
    const rank = rankOf(length, perMille);
    select(values, from, rank);
    from = rank;
    return values[rank] as number;
  };
  return {
    mean: sum / length,
    p50: next(500),
    p90: next(900),
    p99: next(990),
    p999: next(999),
    max: next(1000),
  };
}

/** Quickselect: puts at `rank` the value that sorting would, with none smaller after it. */
function select(values: Float64Array, from: number, rank: number): void {
  for (let to = values.length; to - from > 1; ) {
    // A random pivot, because frame times often repeat in patterns.
    const pivot = values[from + Math.floor(Math.random() * (to - from))] as number;
    const smaller = partition(values, from, to, pivot, false);
    if (rank < smaller) to = smaller;
    else if (smaller > from) from = smaller;
    else from = partition(values, from, to, pivot, true);
    if (from > rank) return;
  }
}

/** Moves the values below `pivot` to the front, and returns where they end. */
function partition(
  values: Float64Array,
  from: number,
  to: number,
  pivot: number,
  orEqual: boolean,
) {
  let end = from;
  for (let at = from; at < to; at++) {
    const value = values[at] as number;
    values[at] = values[end] as number;
    values[end] = value;
    // An addition, because the CPU could not predict a branch here.
    end += orEqual ? +!(value > pivot) : +(value < pivot);
  }
  return end;
}
