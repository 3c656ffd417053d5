// The project's targets, each judged as a ratio or a difference within one run.

import type { Row } from '../../dist/cli/bench/report';

export interface Results {
  row(id: string): Row;
  /** The same figures for each round alone. Round n of every contender ran at about one time. */
  rounds(id: string): Row[];
  /** How often a CPU quota stopped the contender's process. */
  throttles(id: string): number;
}

export interface Verdict {
  met: boolean;
  text: string;
}

export interface Target {
  /** It is judged when all of these contenders have run. */
  ids: string[];
  judge(results: Results): Verdict;
}

const FIGURES = {
  CPU: (row: Row) => row.cpuShare,
  'median jitter': (row: Row) => row.jitterMs?.p50 ?? NaN,
  P99: (row: Row) => row.jitterMs?.p99 ?? NaN,
};
type Figure = keyof typeof FIGURES;

const points = (row: Row): number => 100 * (row.within50us ?? 0);

/** Two standard errors of the mean of `compare`, over the rounds that both contenders ran. */
function noise(results: Results, ids: string[], compare: (ours: Row, theirs: Row) => number) {
  const [ours = [], theirs = []] = ids.map(results.rounds);
  const values = ours.slice(0, theirs.length).map((row, n) => compare(row, theirs[n] as Row));
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return 2 * Math.sqrt(squares / (values.length - 1) / values.length);
}

/** One round alone says nothing about noise. */
const plusMinus = (value: number, digits: number): string =>
  Number.isFinite(value) ? ` ± ${value.toFixed(digits)}` : '';

function ratio(results: Results, id: string, figure: Figure, rival: string) {
  const divide = (ours: Row, theirs: Row) => FIGURES[figure](ours) / FIGURES[figure](theirs);
  const value = divide(results.row(id), results.row(rival));
  // Noise in a ratio is relative, so it is taken from the logarithms.
  const spread = value * noise(results, [id, rival], (...rows) => Math.log(divide(...rows)));
  const digits = value < 0.1 ? 3 : 2;
  const amount = `${value.toFixed(digits)}${plusMinus(spread, digits)}`;
  return { value, text: `${id}: ${figure} is ${amount} times ${rival}'s` };
}

function lead(results: Results, id: string, rival: string) {
  const subtract = (ours: Row, theirs: Row) => points(ours) - points(theirs);
  const value = subtract(results.row(id), results.row(rival));
  const spread = plusMinus(noise(results, [id, rival], subtract), 1);
  const amount = `${value < 0 ? '' : '+'}${value.toFixed(1)}${spread}`;
  return { value, text: `${id}: share within 50 µs is ${amount} points from ${rival}'s` };
}

/** Every figure of one contender against another's, with no verdict. */
export function sideBySide(results: Results, id: string, rival: string): string[] {
  const ratios = (Object.keys(FIGURES) as Figure[]).map((name) => ratio(results, id, name, rival));
  return [...ratios, lead(results, id, rival)].map(({ text }) => text);
}

export const ratioAtMost = (id: string, figure: Figure, most: number, rival: string): Target => ({
  ids: [id, rival],
  judge(results) {
    const { value, text } = ratio(results, id, figure, rival);
    return { met: value <= most, text: `${text} (at most ${most})` };
  },
});

export const leadAtLeast = (id: string, least: number, rival: string): Target => ({
  ids: [id, rival],
  judge(results) {
    const { value, text } = lead(results, id, rival);
    return { met: value >= least, text: `${text} (at least ${least})` };
  },
});

export const shareAtLeast = (id: string, least: number): Target => ({
  ids: [id],
  judge: ({ row }) => ({
    met: points(row(id)) >= least,
    text: `${id}: share within 50 µs is ${points(row(id)).toFixed(1)}% (at least ${least})`,
  }),
});

export const everyRateWithin = (id: string, mostPercent: number): Target => ({
  ids: [id],
  judge({ row }) {
    const percent = 100 * (row(id).rateError ?? NaN);
    const text = `${id}: the worst loop's rate is off by ${percent.toFixed(2)}% (at most ${mostPercent})`;
    return { met: percent <= mostPercent, text };
  },
});

export const notThrottledBySpin: Target = {
  ids: ['async', 'no-spin'],
  judge: ({ throttles }) => ({
    met: throttles('async') <= throttles('no-spin'),
    text: `async: throttled ${throttles('async')} times (at most no-spin's ${throttles('no-spin')})`,
  }),
};
