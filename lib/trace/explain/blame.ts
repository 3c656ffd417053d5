// Finds the one thing that took most of a delay.

import { END, type Evidence, GARBAGE, type Loop, START, STINT, ticksAt } from '../evidence';
import type { Collection, Culprit, Site } from '../types';
import { readingsOver, wasStopped } from './os-readings';
import type { Stretch } from './spans';
import type { ThreadTime } from './thread-time';

export interface Verdict {
  culprit: Culprit;
  culpritMs: number;
  /** The loop that the culprit names. */
  other?: Loop | undefined;
  /** The frame or function that the culprit names took under half of `culpritMs`. */
  partly?: boolean | undefined;
  /** See `Miss`. */
  coreWaitMs?: number | undefined;
  /** How much of a loop's own frame is known to have gone to an `await`, if that is notable. */
  awaitedMs?: number | undefined;
}

/** A verdict, with the time in which its culprit ran. That can begin before the frame was due. */
type Suspect = Verdict & Stretch;
type Work = Stretch & {
  count?: number;
  tick?: number | undefined;
  ticks?: number;
  idleMs?: number;
};

export interface Delay extends Stretch {
  loop: Loop;
  /** The loop's own frame that may be to blame. */
  work: Work | undefined;
  /** When the late frame ended. The OS's readings for the delay have been taken by then. */
  frameEnd: number;
}

/** Samples are 1 ms apart, and the first and last of a run may each be lost. */
const SAMPLING_ERROR_MS = 2;
/** A long stall is judged by this many of its samples, so that explaining it takes no longer. */
const MOST_SAMPLES = 64;
const AN_INSTANT_MS = 0.05;
/** Marking is suspected if frames took `slowdown` times their share of the `beforeMs` before it. */
const MARKING = { slowdown: 1.3, beforeMs: 500 };

export const PROFILER: Site = { function: '(profiler)', file: 'frame-pacer/trace', line: 1 };

/** Whether a part of some time is large enough to be worth telling. */
const isNotable = (ms: number, ofMs: number): boolean => ms > Math.max(2, ofMs / 20);

export function blame(delay: Delay, time: ThreadTime): Verdict {
  const suspect = largestShare(delay, time);
  if (!time.isReal) return suspect;
  const { culprit, culpritMs, start, end } = suspect;
  const { coreWaitMs, throttles } = readingsOver(time.evidence, start, end);
  const os: Culprit = { kind: 'os', ...(throttles >= 0 && { throttled: throttles > 0 }) };

  if (wasStopped(time.evidence, delay.start, delay.frameEnd)) {
    return { culprit: { ...os, stopped: true }, culpritMs: delay.end - delay.start };
  }
  if (culprit.kind === 'os') return { culprit: os, culpritMs };
  // A full collection runs helper threads, so with few cores it is itself the cause of the wait.
  const isFull = culprit.kind === 'gc' && ['major', 'incremental'].includes(culprit.collection);
  if (isFull && !(throttles > 0)) return suspect;
  // The suspect may have spent most of its time waiting for a core. The OS then gets the blame,
  // unless the suspect is one frame or function that would have been too long even without that.
  const isMany = culprit.kind === 'loop' && suspect.partly;
  const tookMs = Math.min(end - start, culpritMs);
  const aloneMs = Math.min(tookMs, end - delay.start) - coreWaitMs;
  const isLateAlone = !isMany && isNotable(aloneMs, tookMs) && !(throttles > 0);
  if (coreWaitMs > tookMs / 2 && !isLateAlone) return { culprit: os, culpritMs: coreWaitMs };
  if (isNotable(coreWaitMs, tookMs)) suspect.coreWaitMs = coreWaitMs;
  return suspect;
}

function largestShare(delay: Delay, time: ThreadTime): Suspect {
  const { start, end, work } = delay;
  const { collections, profiler, stints, lateSleeps, evidence } = time;
  // The loop's own frame has the thread at first. Other loops can run only once it awaits.
  const ownEnd = work ? ownStintEnd(work, delay.loop, time) : -Infinity;
  const othersBegin = Math.max(start, ownEnd);
  const workEnd = Math.max(start, Math.min(end, work?.end ?? start));

  const gcMs = collections.total(start, end);
  const profilerMs = profiler.total(start, end);
  const workMs = time.unpaused(start, workEnd) - stints.total(othersBegin, workEnd);
  const loopsMs = stints.total(othersBegin, end);
  const osMs = lateSleeps.total(workEnd, end);
  const codeMs = end - start - gcMs - profilerMs - workMs - loopsMs - osMs;
  const most = Math.max(gcMs, profilerMs, workMs, loopsMs, osMs, codeMs);

  if (work && most === workMs) return ownWork(work, ownEnd, delay, time);
  const pause = most === gcMs && collections.heaviest(start, end);
  if (pause) {
    const began = collections.startAround(start);
    const collection = evidence.pauses.tag(pause.tag) as Collection;
    const culpritMs = collections.total(began, end);
    return { culprit: { kind: 'gc', collection }, culpritMs, start: began, end };
  }
  if (most === loopsMs && most > 0) return otherLoops(othersBegin, delay, time);
  if (most === osMs) return { culprit: { kind: 'os' }, culpritMs: osMs, start, end };
  if (most === profilerMs) {
    return { culprit: { kind: 'code', ...PROFILER }, culpritMs: profilerMs, start, end };
  }
  const code: Suspect = { culprit: { kind: 'code' }, culpritMs: codeMs, start: workEnd, end };
  // In so short a delay, a sample is as likely to belong to the frame that followed.
  if (codeMs < SAMPLING_ERROR_MS) return code;
  const site = lookInside(code, delay, time);
  if (site && workEnd === start) {
    code.start = runStart(evidence, site, start);
    code.culpritMs += start - code.start;
  }
  return code;
}

function ownStintEnd({ start, end }: Work, loop: Loop, { stints, evidence }: ThreadTime): number {
  const found = [stints.heaviest(start, start + AN_INSTANT_MS), stints.heaviest(start, end)];
  return found.find((stint) => stint && evidence.stints.tag(stint.tag) === loop)?.end ?? -Infinity;
}

function ownWork(work: Work, ownEnd: number, delay: Delay, time: ThreadTime): Suspect {
  const { start, end, count, tick, ticks, idleMs = 0 } = work;
  const culpritMs = end - start;
  const culprit: Culprit = { kind: 'work', ...(count && { count }), ...(tick && { tick, ticks }) };
  const suspect: Suspect = { culprit, culpritMs, start, end };
  // Only while a frame awaits can the thread be idle, or run the frames of other loops.
  const awaitedMs = Math.min(culpritMs, idleMs + time.stints.total(Math.max(start, ownEnd), end));
  if (isNotable(awaitedMs, culpritMs)) suspect.awaitedMs = awaitedMs;
  if (awaitedMs > culpritMs / 2) culprit.waiting = true;
  else lookInside(suspect, delay, time);
  return suspect;
}

function otherLoops(from: number, delay: Delay, time: ThreadTime): Suspect {
  const { stints } = time.evidence;
  const { tag, start, end } = time.stints.heaviest(from, delay.end) as Stretch & { tag: number };
  const began = time.stints.startAround(from);
  const culpritMs = time.stints.total(began, delay.end);
  const [other, count] = [stints.tag(tag), stints.get(tag, STINT.count)];
  const culprit: Culprit = { kind: 'loop', name: other.name, loop: other.id, count };
  Object.assign(culprit, ticksAt(stints, tag));
  const suspect: Suspect = { culprit, culpritMs, other, start, end };
  const partly = end - start < culpritMs / 2;
  if (partly) Object.assign(suspect, { start: began, end: delay.end });
  lookInside(suspect, delay, time);
  suspect.partly = partly;
  return suspect;
}

/**
 * Adds to a suspect the function that ran longest in it, and returns that. The blame may move to
 * the garbage collector instead: before a full collection, V8 marks the heap in small steps inside
 * whatever allocates. Node reports only when that began, so only samples can prove it.
 */
function lookInside(suspect: Suspect, delay: Delay, time: ThreadTime): Site | undefined {
  if (!time.isReal) return undefined;
  const totals = sampledMs(suspect, time);
  const markingMs = totals.get(GARBAGE) ?? 0;
  const gcMs = markingMs + time.collections.total(suspect.start, suspect.end);
  const isCause = markingMs > delay.end - delay.start || gcMs > (suspect.end - suspect.start) / 2;
  if (markingMs > SAMPLING_ERROR_MS && isCause) {
    suspect.culprit = { kind: 'gc', collection: 'incremental' };
    suspect.culpritMs = gcMs;
  } else if (totals.size === 0 && isSlowedByMarking(suspect, time)) {
    suspect.culprit = { kind: 'gc', collection: 'incremental', likely: true };
  }
  if (suspect.culprit.kind === 'gc') return undefined;

  let [hottest, mostMs]: [Site | undefined, number] = [undefined, 0];
  for (const [site, ms] of totals)
    if (ms > mostMs && site !== GARBAGE) [hottest, mostMs] = [site, ms];
  // A function with under a quarter of the time is a bystander, and naming it would mislead.
  if (!hottest || mostMs + SAMPLING_ERROR_MS < suspect.culpritMs / 4) return undefined;
  Object.assign(suspect.culprit, hottest);
  suspect.partly = mostMs + SAMPLING_ERROR_MS < suspect.culpritMs / 2;
  return hottest;
}

/** The time in each function, without known pauses. For `'code'`, frames are left out too. */
function sampledMs({ start, end, culprit }: Suspect, time: ThreadTime): Map<Site, number> {
  const { samples } = time.evidence;
  const totals = new Map<Site, number>();
  const slices = samples.length > 0 ? Math.min(MOST_SAMPLES, Math.ceil(end - start)) : 0;
  for (let slice = 0, ms = (end - start) / slices; slice < slices; slice++) {
    const from = start + slice * ms;
    const row = samples.countUpTo(END, from + ms / 2);
    if (row === samples.length || samples.get(row, START) > from + ms / 2) continue;
    const site = samples.tag(row).file === GARBAGE.file ? GARBAGE : samples.tag(row);
    const heldMs = culprit.kind === 'code' ? time.stints.total(from, from + ms) : 0;
    totals.set(site, (totals.get(site) ?? 0) + time.unpaused(from, from + ms) - heldMs);
  }
  return totals;
}

function isSlowedByMarking({ start, end }: Stretch, { markings, stints }: ThreadTime): boolean {
  const began = markings.startAround(start);
  const shareBefore = stints.total(began - MARKING.beforeMs, began) / MARKING.beforeMs;
  return began < start && stints.total(began, end) / (end - began) > MARKING.slowdown * shareBefore;
}

/** When the function that was running at `time` began. If it was not running, this is `time`. */
function runStart({ samples }: Evidence, site: Site, time: number): number {
  let began = time;
  const latest = Math.min(samples.countUpTo(END, time), samples.length - 1);
  for (let row = latest; row >= 0 && samples.tag(row) === site; row--) {
    if (samples.get(row, END) < began - SAMPLING_ERROR_MS) break;
    began = Math.min(began, samples.get(row, START));
  }
  return began;
}
