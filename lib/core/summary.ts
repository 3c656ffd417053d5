/** Percentiles are exact, by nearest rank. */
export interface Summary {
  mean: number;
  p50: number;
  p90: number;
  p99: number;
  p999: number;
  max: number;
}

/** The value that `perMille` thousandths of the sorted, non-empty values do not exceed. */
export function nearestRank(sorted: ArrayLike<number>, perMille: number): number {
  // Whole-number arithmetic first: 0.99 × 100 is not 99 in floating point.
  return sorted[Math.max(0, Math.ceil((perMille * sorted.length) / 1000) - 1)] as number;
}

export function summarize(values: ArrayLike<number>): Summary | null {
  if (values.length === 0) return null;
  const sorted = Float64Array.from(values).sort();
  return {
    mean: sorted.reduce((sum, value) => sum + value, 0) / sorted.length,
    p50: nearestRank(sorted, 500),
    p90: nearestRank(sorted, 900),
    p99: nearestRank(sorted, 990),
    p999: nearestRank(sorted, 999),
    max: nearestRank(sorted, 1000),
  };
}
