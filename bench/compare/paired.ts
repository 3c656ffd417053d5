// Compares two contenders that took turns. Round n of each ran at about the same time, so what
// disturbed the machine mostly cancels within a pair.

/** One contender's figure, over all its rounds and in each of them. */
export interface Measured {
  overall: number;
  rounds: number[];
}

export interface Estimate {
  value: number;
  /** Two standard errors, or 0 after one round, which says nothing about noise. */
  noise: number;
  /** The value alone, rounded. */
  figure: string;
  /** The value ± its noise. */
  text: string;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export const measuredBy = (rounds: number[]): Measured => ({ overall: mean(rounds), rounds });

/** Two standard errors of the mean difference within a pair. */
function noise(ours: number[], theirs: number[]): number {
  const differences = ours.map((value, round) => value - (theirs[round] as number));
  const centre = mean(differences);
  const variance = mean(differences.map((value) => (value - centre) ** 2));
  return 2 * Math.sqrt(variance / (differences.length - 1));
}

function estimate(value: number, spread: number, digits: number, sign = ''): Estimate {
  const figure = `${sign}${value.toFixed(digits)}`;
  return Number.isFinite(spread)
    ? { value, noise: spread, figure, text: `${figure} ± ${spread.toFixed(digits)}` }
    : { value, noise: 0, figure, text: figure };
}

export function pairedRatio(ours: Measured, theirs: Measured): Estimate {
  const value = ours.overall / theirs.overall;
  // Noise in a ratio is relative, so it is taken from the logarithms.
  const spread = value * noise(ours.rounds.map(Math.log), theirs.rounds.map(Math.log));
  return estimate(value, spread, value < 0.1 ? 3 : 2);
}

export function pairedDifference(ours: Measured, theirs: Measured, digits = 1): Estimate {
  const value = ours.overall - theirs.overall;
  return estimate(value, noise(ours.rounds, theirs.rounds), digits, value < 0 ? '' : '+');
}
