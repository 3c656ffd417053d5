import type { Site, Ticks } from '../types';
import { PROFILER, type Verdict } from './blame';
import { guiltyLoop, guiltySite, type LateFrame } from './stalls';
import type { Survey } from './survey';

const COLLECTIONS = {
  major: 'a full garbage collection',
  minor: 'collecting young garbage',
  incremental: 'marking for a full garbage collection',
  weak: 'clearing weak references',
};

export const milliseconds = (ms: number): string => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
export const counted = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

/** A `GameLoop`'s frame goes by the number that its `update` was given. */
export function frameName({ count, tick }: { count: number; tick?: number | undefined }): string {
  return tick === undefined ? `frame ${count}` : `tick ${tick}`;
}

/** As in "9 slots and 4 ticks". It is empty if nothing was lost. */
export function losses(slots: number, droppedTicks: number): string {
  const ticks = Math.round(droppedTicks);
  const parts = [slots > 0 && counted(slots, 'slot'), ticks > 0 && counted(ticks, 'tick')];
  return parts.filter(Boolean).join(' and ');
}

function during({ count, tick, ticks = 1 }: Partial<Ticks> & { count?: number }): string {
  if (tick !== undefined && ticks > 1) return ` in ticks ${tick} to ${tick + ticks - 1}`;
  return count ? ` in ${frameName({ count, tick })}` : '';
}

function nameOf(site: Partial<Site>, { fileNames }: Survey): string | undefined {
  if (site.file === PROFILER.file) return "the recording's profiler";
  return site.file && `${site.function} (${fileNames.get(site.file) ?? site.file}:${site.line})`;
}

/** Names what some stalls have in common: a function, or else a loop, or else a kind. */
export function culpritName(late: LateFrame, survey: Survey): string {
  const { culprit } = late.miss;
  const [site, loop] = [guiltySite(late.miss), guiltyLoop(late)];
  if (site) return nameOf(site, survey) as string;
  if (culprit.kind === 'work' && culprit.waiting) return 'an await inside a frame';
  if (loop) return `the work of ${survey.loops.get(loop)?.label}`;
  if (culprit.kind === 'code') return 'code outside the loops';
  if (culprit.kind === 'gc')
    return COLLECTIONS[culprit.collection] + (culprit.likely ? ' (likely)' : '');
  if (culprit.kind !== 'os') return 'many loops at once';
  if (culprit.stopped) return 'the process being stopped';
  return culprit.throttled ? 'the CPU quota' : 'the OS';
}

/** Says who is to blame, as in "saveWorld (db.js:88) held the thread for 44 ms". */
export function describe(verdict: Verdict, survey: Survey): string {
  const { culprit, culpritMs, other, partly, coreWaitMs, awaitedMs } = verdict;
  const waited = coreWaitMs ? ` (${milliseconds(coreWaitMs)} of it waiting for a core)` : '';
  const ms = milliseconds(culpritMs) + waited;
  const held = `held the thread for ${ms}`;
  if (culprit.kind === 'gc') {
    const name = COLLECTIONS[culprit.collection];
    return culprit.likely ? `work took ${ms}, likely slowed by ${name}` : `${name} ${held}`;
  }
  if (culprit.kind === 'os') {
    if (culprit.stopped) return `the process was stopped for ${ms}`;
    if (culprit.throttled) return `the CPU quota stopped the process for ${ms}`;
    return `the OS did not run the thread for ${ms}`;
  }

  const site = nameOf(culprit, survey);
  const within = site ? `, ${partly ? 'partly' : 'mostly'} in ${site}` : '';
  if (culprit.kind === 'work') {
    const awaited = awaitedMs && `waiting in an await for ${milliseconds(awaitedMs)}`;
    if (culprit.waiting) return `it was ${awaited} of its ${ms}${during(culprit)}`;
    const orMore = awaited ? `, and was ${awaited} or more of that` : '';
    return `its own work took ${ms}${during(culprit)}${within}${orMore}`;
  }
  if (culprit.kind === 'code') {
    return site && !partly ? `${site} ${held}` : `code outside the loops ${held}${within}`;
  }
  const label = other && survey.loops.get(other)?.label;
  return partly
    ? `other loops ${held}, ${label} for longest`
    : `${label} ${held}${during(culprit)}${within}`;
}
