// The builds whose memory and stats() are compared, and the way to measure one.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { hasReleased, RELEASED, ROOT } from './paths';
import type { Probe } from './probe';

/** This checkout's comes first. */
export function builds(against: string | undefined): { name: string; checkout: string }[] {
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
