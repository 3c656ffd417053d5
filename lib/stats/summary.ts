/**
 * The mean, percentiles and maximum of some values. Each percentile is one of the values, picked by
 * nearest rank. `p999` is the 99.9th.
 */
export interface Summary {
  mean: number;
  p50: number;
  p90: number;
  p99: number;
  p999: number;
  max: number;
}

const PER_MILLES = [500, 900, 990, 999, 1000];

/**
 * The index of a percentile among `length` sorted values. The percentile is given in thousandths.
 */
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

/**
 * Summarizes `values`, and reorders them as it does. It does not sort them fully, which would take
 * ten times as long.
 */
export function summarizeInPlace(values: Float64Array): Summary | null {
  const { length } = values;
  if (length === 0) return null;
  const mean = sumOf(values) / length;
  const ranks = PER_MILLES.map((perMille) => rankOf(length, perMille));
  select(values, 0, length, ranks);
  const at = (index: number): number => values[ranks[index] as number] as number;
  return { mean, p50: at(0), p90: at(1), p99: at(2), p999: at(3), max: at(4) };
}

function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] as number;
  return sum;
}

/** Quickselect: puts at each of the rising `ranks` the value that sorting would. */
function select(values: Float64Array, from: number, to: number, ranks: number[]): void {
  const rank = ranks.find((each) => each >= from) ?? to;
  if (rank >= to || to - from < 2) return;
  const pivot = pivotFor(values, from, to, rank);
  const smaller = partition(values, from, to, pivot, false);
  select(values, from, smaller, ranks);
  // If no value is below the pivot, split off those that equal it, or the range would never shrink.
  select(values, smaller > from ? smaller : partition(values, from, to, pivot, true), to, ranks);
}

/**
 * Picks three values, and returns the one that should lie nearest `rank`. They are picked at
 * random, because frame times often repeat in a pattern.
 */
function pivotFor(values: Float64Array, from: number, to: number, rank: number): number {
  const a = anyOf(values, from, to);
  const b = anyOf(values, from, to);
  const c = anyOf(values, from, to);
  const share = (rank - from) / (to - from);
  if (share > 0.7) return Math.max(a, b, c);
  if (share < 0.3) return Math.min(a, b, c);
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}

let seed = 1;

/**
 * Picks a value at random. It does not use the global generator, which a game may have seeded or
 * mocked.
 */
function anyOf(values: Float64Array, from: number, to: number): number {
  seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
  return values[from + Math.floor(((seed >>> 0) / 2 ** 32) * (to - from))] as number;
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
    // This adds the result of the comparison, because the CPU could not predict a branch on it.
    end += orEqual ? +!(value > pivot) : +(value < pivot);
  }
  return end;
}
