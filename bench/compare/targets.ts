// The project's targets, each judged as a ratio or a difference within one run.

import type { Row } from '../../dist/cli/bench/report';
import { type Estimate, type Measured, pairedDifference, pairedRatio } from './paired';

export interface Results {
  row(id: string): Row;
  /** The same figures for each round alone. */
  rounds(id: string): Row[];
  /** How often a CPU quota stopped the contender's process. */
  throttles(id: string): number;
}

/** An estimate, whose text is a whole sentence. */
export interface Finding extends Estimate {
  /** The same sentence about another figure, such as a range. */
  say(figure: string): string;
}

export interface Verdict {
  /** Null when the run cannot tell. */
  met: boolean | null;
  text: string;
  finding?: Finding;
}

export interface Target {
  /** The contenders that it needs. */
  ids: string[];
  judge(results: Results): Verdict;
}

export const notJudged = (absent: string[]): Verdict => ({
  met: null,
  text: `${absent.join(' and ')} did not run${absent.some((id) => id.startsWith('against')) ? ' (it needs --against PATH)' : ''}`,
});

export const findingOf = (estimate: Estimate, say: Finding['say']): Finding => ({
  ...estimate,
  text: say(estimate.text),
  say,
});

const verdictOn = (finding: Finding, met: boolean, bound: string): Verdict => ({
  met,
  text: `${finding.text} (${bound})`,
  finding,
});

export const atMost = (ratio: Finding, most: number): Verdict =>
  verdictOn(ratio, ratio.value <= most, `at most ${most}`);

/** Without the allowance, a contender that ties would miss in half of all runs. */
export const noMore = (ratio: Finding): Verdict =>
  verdictOn(ratio, ratio.value - ratio.noise <= 1, 'no more, allowing for the ±');

const FIGURES = {
  CPU: (row: Row) => row.cpuShare,
  'median jitter': (row: Row) => row.jitterMs?.p50 ?? NaN,
  P99: (row: Row) => row.jitterMs?.p99 ?? NaN,
  'mean wait': (row: Row) => row.otherWork?.waitMs?.mean ?? NaN,
  'rate of slices': (row: Row) => row.otherWork?.slicesPerSecond ?? NaN,
};
type Figure = keyof typeof FIGURES;

const points = (row: Row): number => 100 * (row.within50us ?? 0);

function measured(results: Results, id: string, read: (row: Row) => number): Measured {
  return { overall: read(results.row(id)), rounds: results.rounds(id).map(read) };
}

function ratio(results: Results, id: string, figure: Figure, rival: string): Finding {
  const read = FIGURES[figure];
  const estimate = pairedRatio(measured(results, id, read), measured(results, rival, read));
  return findingOf(estimate, (times) => `${id}: ${figure} is ${times} times ${rival}'s`);
}

function lead(results: Results, id: string, rival: string): Finding {
  const estimate = pairedDifference(
    measured(results, id, points),
    measured(results, rival, points),
  );
  return findingOf(estimate, (by) => `${id}: share within 50 µs is ${by} points from ${rival}'s`);
}

/** A target says nothing when a contender did not run, or was refused its priority. */
export function judge(target: Target, results: Results, ran: string[]): Verdict {
  const absent = target.ids.filter((id) => !ran.includes(id));
  if (absent.length > 0) return notJudged(absent);
  for (const { id, priority } of target.ids.map(results.row)) {
    if (priority && priority.granted !== priority.requested) {
      return {
        met: null,
        text: `${id} was given ${priority.granted} priority: ${priority.reason}`,
      };
    }
  }
  return target.judge(results);
}

/** The frames' figures of one contender against another's, with no verdict. */
export function sideBySide(results: Results, id: string, rival: string): string[] {
  const ratios = (['CPU', 'median jitter', 'P99'] as const).map((name) =>
    ratio(results, id, name, rival),
  );
  return [...ratios, lead(results, id, rival)].map(({ text }) => text);
}

export const ratioAtMost = (id: string, figure: Figure, most: number, rival: string): Target => ({
  ids: [id, rival],
  judge: (results) => atMost(ratio(results, id, figure, rival), most),
});

export const ratioAtLeast = (id: string, figure: Figure, least: number, rival: string): Target => ({
  ids: [id, rival],
  judge(results) {
    const found = ratio(results, id, figure, rival);
    return verdictOn(found, found.value >= least, `at least ${least}`);
  },
});

const EXCESSES = {
  CPU: { unit: 'points', scale: 100, digits: 1 },
  'mean wait': { unit: 'ms', scale: 1, digits: 2 },
};

export const excessAtMost = (
  id: string,
  figure: keyof typeof EXCESSES,
  most: number,
  rival: string,
): Target => ({
  ids: [id, rival],
  judge(results) {
    const { unit, scale, digits } = EXCESSES[figure];
    const of = (whose: string) => measured(results, whose, (row) => scale * FIGURES[figure](row));
    const say = (by: string) => `${id}: ${figure} is ${by} ${unit} from ${rival}'s`;
    return atMost(findingOf(pairedDifference(of(id), of(rival), digits), say), most);
  },
});

/** A host that stalls a quiet program by more than the bound hides whether the target is met. */
export const onCalmHost = (target: Target, most: number): Target => ({
  ids: [...target.ids, 'quiet'],
  judge(results) {
    const verdict = target.judge(results);
    const quiet = ratio(results, 'quiet', 'P99', 'set-interval');
    if (verdict.met || quiet.value <= most) return verdict;
    return {
      ...verdict,
      met: null,
      text: `${verdict.text}, but the host is not calm: ${quiet.text}`,
    };
  },
});

export const everyMessageServed = (id: string): Target => ({
  ids: [id],
  judge({ row }) {
    const { sent = 0, served = 0 } = row(id).otherWork ?? {};
    return {
      met: sent > 0 && served === sent,
      text: `${id}: served ${served} of ${sent} messages`,
    };
  },
});

export const noMoreThan = (id: string, figure: Figure, rival: string): Target => ({
  ids: [id, rival],
  judge: (results) => noMore(ratio(results, id, figure, rival)),
});

export const leadAtLeast = (id: string, least: number, rival: string): Target => ({
  ids: [id, rival],
  judge(results) {
    const found = lead(results, id, rival);
    return verdictOn(found, found.value >= least, `at least ${least}`);
  },
});

export const asPreciseAs = (id: string, rival: string): Target => ({
  ids: [id, rival],
  judge(results) {
    const found = lead(results, id, rival);
    return verdictOn(found, found.value + found.noise >= 0, 'no lower, allowing for the ±');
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
