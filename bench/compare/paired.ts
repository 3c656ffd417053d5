// Compares two contenders that took turns. Round n of each ran at about the same time, so what
// disturbed the machine mostly cancels within a pair.

/** One contender's figure, over all its rounds and in each of them. */
export interface Measured {
  overall: number;
  rounds: number[];
}

export interface Estimate {
  value: number;
  /** The value, and ± two standard errors. */
  text: string;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Two standard errors of the mean difference within a pair. */
function noise(ours: number[], theirs: number[]): number {
  const differences = ours.map((value, round) => value - (theirs[round] as number));
  const centre = mean(differences);
  const variance = mean(differences.map((value) => (value - centre) ** 2));
  return 2 * Math.sqrt(variance / (differences.length - 1));
}

/** One round alone says nothing about noise. */
const plusMinus = (spread: number, digits: number): string =>
  Number.isFinite(spread) ? ` ± ${spread.toFixed(digits)}` : '';

export function pairedRatio(ours: Measured, theirs: Measured): Estimate {
  const value = ours.overall / theirs.overall;
  // Noise in a ratio is relative, so it is taken from the logarithms.
  const spread = value * noise(ours.rounds.map(Math.log), theirs.rounds.map(Math.log));
  const digits = value < 0.1 ? 3 : 2;
  return { value, text: `${value.toFixed(digits)}${plusMinus(spread, digits)}` };
}

export function pairedDifference(ours: Measured, theirs: Measured): Estimate {
  const value = ours.overall - theirs.overall;
  const spread = plusMinus(noise(ours.rounds, theirs.rounds), 1);
  return { value, text: `${value < 0 ? '' : '+'}${value.toFixed(1)}${spread}` };
}
