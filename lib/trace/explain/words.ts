import type { Loop } from '../evidence';
import type { Culprit, Site, Ticks } from '../types';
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

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A `GameLoop`'s frame goes by the number that its `update` was given. */
export function frameName({ count, tick }: { count: number; tick?: number | undefined }): string {
  return tick === undefined ? `frame ${count}` : `tick ${tick}`;
}

function during({ tick, ticks = 1 }: Partial<Ticks>): string {
  if (tick === undefined) return '';
  return ticks > 1 ? ` in ticks ${tick} to ${tick + ticks - 1}` : ` in tick ${tick}`;
}

function nameOf(site: Partial<Site>, fileNames: Survey['fileNames']): string | undefined {
  if (site.file === PROFILER.file) return "the recording's profiler";
  return site.file && `${site.function} (${fileNames.get(site.file) ?? site.file}:${site.line})`;
}

/** Names what some stalls have in common: a function, or else a loop, or else a kind. */
export function culpritName(
  culprit: Culprit,
  { site, loop }: { site: Site | undefined; loop: Loop | undefined },
  { loops, fileNames }: Survey,
): string {
  if (site) return nameOf(site, fileNames) as string;
  if (loop) return `the work of ${loops.get(loop)?.label}`;
  if (culprit.kind === 'gc') return COLLECTIONS[culprit.collection];
  if (culprit.kind !== 'os')
    return culprit.kind === 'code' ? 'code outside the loops' : 'many loops at once';
  if (culprit.stopped) return 'the process being stopped';
  return culprit.throttled ? 'the CPU quota' : 'the OS';
}

/** Says who is to blame, as in "saveWorld (db.js:88) held the thread for 44 ms". */
export function describe(
  { culprit, culpritMs, other, partly, coreWaitMs }: Verdict,
  { loops, fileNames }: Survey,
): string {
  const waited = coreWaitMs ? ` (${milliseconds(coreWaitMs)} of it waiting for a core)` : '';
  const ms = milliseconds(culpritMs) + waited;
  const held = `held the thread for ${ms}`;
  if (culprit.kind === 'gc') return `${COLLECTIONS[culprit.collection]} ${held}`;
  if (culprit.kind === 'os') {
    if (culprit.stopped) return `the process was stopped for ${ms}`;
    if (culprit.throttled) return `the CPU quota stopped the process for ${ms}`;
    return `the OS did not run the thread for ${ms}`;
  }

  const site = nameOf(culprit, fileNames);
  const within = site ? `, ${partly ? 'partly' : 'mostly'} in ${site}` : '';
  if (culprit.kind === 'work') return `its own work took ${ms}${during(culprit)}${within}`;
  if (culprit.kind === 'code') {
    return site && !partly ? `${site} ${held}` : `code outside the loops ${held}${within}`;
  }
  const label = other && loops.get(other)?.label;
  return partly
    ? `other loops ${held}, ${label} for longest`
    : `${label} ${held}${during(culprit)}${within}`;
}
