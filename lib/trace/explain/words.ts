import type { Site } from '../types';
import { PROFILER, type Verdict } from './blame';
import type { Survey } from './survey';

const COLLECTIONS = {
  major: 'a full garbage collection',
  minor: 'collecting young garbage',
  incremental: 'incremental garbage collection',
  weak: 'clearing weak references',
};

export function milliseconds(ms: number): string {
  return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

function nameOf(site: Partial<Site>): string | undefined {
  if (site.file === PROFILER.file) return "the recording's profiler";
  return site.file && `${site.function} (${site.file.split(/[\\/]/).at(-1)}:${site.line})`;
}

/** Says who is to blame, as in "saveWorld (db.js:88) held the thread for 44 ms". */
export function describe(
  { culprit, culpritMs, other, partly }: Verdict,
  { loops }: Survey,
): string {
  const ms = milliseconds(culpritMs);
  const held = `held the thread for ${ms}`;
  if (culprit.kind === 'gc') return `${COLLECTIONS[culprit.collection]} ${held}`;
  if (culprit.kind === 'os') {
    if (culprit.stopped) return `the process was stopped for ${ms}`;
    if (culprit.throttled) return `the CPU quota stopped the process for ${ms}`;
    return `the OS did not run the thread for ${ms}`;
  }

  const site = nameOf(culprit);
  const within = site ? `, ${partly ? 'partly' : 'mostly'} in ${site}` : '';
  if (culprit.kind === 'work') return `its own work took ${ms}${within}`;
  if (culprit.kind === 'code') {
    return site && !partly ? `${site} ${held}` : `code outside the loops ${held}${within}`;
  }
  const label = other && loops.get(other)?.label;
  return partly ? `other loops ${held}, ${label} for longest` : `${label} ${held}${within}`;
}
