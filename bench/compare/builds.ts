// The builds whose memory, stats() and loading are compared, and the ways to measure them.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { measuredBy, pairedRatio } from './paired';
import { hasReleased, RELEASED, ROOT } from './paths';
import type { Probe } from './probe';
import { type Finding, findingOf } from './targets';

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
    ...(hasReleased() ? [{ name: 'released', checkout: RELEASED }] : []),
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

/** This checkout's figure as a multiple of a rival's, if that one ran. */
export function versus(what: string, figures: Rounds, rival: string): Finding | undefined {
  const [ours, theirs] = [figures['frame-pacer'], figures[rival]];
  if (!ours || !theirs) return undefined;
  const estimate = pairedRatio(measuredBy(ours), measuredBy(theirs));
  return findingOf(estimate, (times) => `${what} is ${times} times ${rival}'s`);
}
