// The builds whose memory, stats() and loading are compared, and the ways to measure them.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { measuredBy, pairedRatio } from './paired';
import { ROOT } from './paths';
import type { Probe } from './probe';
import { findingOf, noMore, notJudged, type Verdict } from './targets';

interface Build {
  name: string;
  checkout: string;
}

/** Each round's figure, by the name of the build. */
type Rounds = Record<string, number[]>;

/** This checkout's comes first. */
export function builds(against: string | undefined): Build[] {
  return [
    { name: 'frame-pacer', checkout: ROOT },
    ...(against ? [{ name: 'against', checkout: against }] : []),
  ];
}

export function runProbe(probe: Probe, checkout = ''): number {
  const args = ['--expose-gc', join(__dirname, 'probe.js'), probe, checkout];
  return Number(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

export function inTurns(
  all: Build[],
  rounds: number,
  measure: (checkout: string) => number,
): Rounds {
  const figures: Rounds = Object.fromEntries(all.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    // No build is always first.
    for (const { name, checkout } of round % 2 ? all.toReversed() : all) {
      figures[name]?.push(measure(checkout));
    }
  }
  return figures;
}

/** Holds this checkout's figure to no more than that of the build given to --against. */
export function noMoreThanAgainst(what: string, figures: Rounds): Verdict {
  const { 'frame-pacer': ours, against } = figures;
  if (!ours || !against) return notJudged(['against']);
  const estimate = pairedRatio(measuredBy(ours), measuredBy(against));
  return noMore(findingOf(estimate, (times) => `${what} is ${times} times against's`));
}
