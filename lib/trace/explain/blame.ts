// Finds the one thing that took most of a delay.

import { END, type Evidence, type Loop, READING, START } from '../evidence';
import type { Culprit, Site, Ticks } from '../types';
import type { ThreadTime } from './thread-time';

export interface Stretch {
  start: number;
  end: number;
}

export interface Verdict {
  culprit: Culprit;
  culpritMs: number;
  /** The loop that the culprit names. */
  other?: Loop | undefined;
  /** The frame or function that the culprit names took under half of `culpritMs`. */
  partly?: boolean | undefined;
  /** See `Miss`. */
  coreWaitMs?: number | undefined;
}

export interface Delay extends Stretch {
  loop: Loop;
  /** The loop's own frame that may be to blame. */
  work: (Stretch & { tick?: number | undefined; ticks?: number }) | undefined;
  /** When the late frame ended, by when the OS had been asked about it. */
  frameEnd: number;
}

/** SIGCONT is heard on the next turn of the event loop, which may come after the late frame. */
const SIGNAL_LAG_MS = 5;
/** Samples are 1 ms apart, and the first and last of a run may each be lost. */
const SAMPLING_ERROR_MS = 2;
/** A reading this close before the end of a delay was taken as the late frame began. */
const AT_BEGINNING_MS = 0.25;
const AN_INSTANT_MS = 0.001;
/** A smaller part of a delay than either of these is not worth telling. */
const NOTABLE_MS = 2;
const NOTABLE_SHARE = 0.05;

export const PROFILER: Site = { function: '(profiler)', file: 'frame-pacer/trace', line: 1 };

/** `real` is the evidence about real time, which says nothing of a loop on any other base. */
export function blame(delay: Delay, time: ThreadTime, real: Evidence | undefined): Verdict {
  const verdict = largestShare(delay, time, real);
  if (!real) return verdict;
  const { began } = verdict;
  const lateMs = delay.end - delay.start;
  const { coreWaitMs, throttles } = readingsOver(real, began, delay);
  const os: Culprit = Number.isNaN(throttles)
    ? { kind: 'os' }
    : { kind: 'os', throttled: throttles > 0 };

  if (wasStopped(real, delay)) {
    return { culprit: { ...os, stopped: true }, culpritMs: lateMs };
  }
  if (verdict.culprit.kind === 'os') return { culprit: os, culpritMs: verdict.culpritMs };
  // A full collection runs helper threads, so with few cores it is itself the cause of the wait.
  const isFull = verdict.culprit.kind === 'gc' && verdict.culprit.collection === 'major';
  if (isFull && !(throttles > 0)) return verdict;
  const tookMs = delay.end - began;
  const waitedMs = Math.min(coreWaitMs, tookMs);
  const notableMs = Math.max(NOTABLE_MS, NOTABLE_SHARE * tookMs);
  // Whatever seemed to hold the thread spent most of that time waiting for a core. It keeps the
  // blame only if it would have made the frame late with a core to itself.
  const isLateAlone = lateMs - waitedMs > notableMs && !(throttles > 0);
  if (waitedMs > tookMs / 2 && !isLateAlone) return { culprit: os, culpritMs: waitedMs };
  if (!(waitedMs > notableMs)) return verdict;
  return { ...verdict, coreWaitMs: Math.min(waitedMs, verdict.culpritMs) };
}

/** `began` is when the culprit did, which can be before the frame was due. */
function largestShare(
  delay: Delay,
  time: ThreadTime,
  real: Evidence | undefined,
): Verdict & { began: number } {
  const { start, end, work } = delay;
  const { collections, profiler, holds, lateSleeps } = time;
  // The loop's own frame holds the thread at first. Other loops may run once it awaits.
  const own = work && holds.heaviest(work.start, work.start + AN_INSTANT_MS);
  const othersBegin = own?.tag.loop === delay.loop ? Math.max(start, own.end) : start;
  const workEnd = Math.max(start, Math.min(end, work?.end ?? start));

  const gcMs = collections.total(start, end);
  const profilerMs = profiler.total(start, end);
  const workMs = time.unpaused(start, workEnd) - holds.total(othersBegin, workEnd);
  const loopsMs = holds.total(othersBegin, end);
  const osMs = lateSleeps.total(workEnd, end);
  const codeMs = end - start - gcMs - profilerMs - workMs - loopsMs - osMs;
  const most = Math.max(gcMs, profilerMs, workMs, loopsMs, osMs, codeMs);

  if (work && most === workMs) {
    const culpritMs = work.end - work.start;
    const { site, partly } = hottest(real, work, culpritMs);
    const ticks = work.ticks ? ({ tick: work.tick, ticks: work.ticks } as Ticks) : undefined;
    return { culprit: { kind: 'work', ...site, ...ticks }, culpritMs, partly, began: work.start };
  }
  const collection = most === gcMs && collections.heaviest(start, end);
  if (collection) {
    const began = collections.startAround(start);
    const culprit: Culprit = { kind: 'gc', collection: collection.tag };
    return { culprit, culpritMs: collections.total(began, end), began };
  }
  const hold = most === loopsMs && holds.heaviest(othersBegin, end);
  if (hold) {
    const began = Math.min(start, holds.startAround(othersBegin));
    const culpritMs = holds.total(holds.startAround(othersBegin), end);
    const { site } = hottest(real, hold, culpritMs);
    const { loop, ticks } = hold.tag;
    const partly = hold.end - hold.start < culpritMs / 2;
    return {
      culprit: { kind: 'loop', name: loop.name, loop: loop.id, ...site, ...ticks },
      culpritMs,
      other: loop,
      partly,
      began,
    };
  }
  if (most === osMs) return { culprit: { kind: 'os' }, culpritMs: osMs, began: start };
  if (most === profilerMs) {
    return { culprit: { kind: 'code', ...PROFILER }, culpritMs: profilerMs, began: start };
  }
  // In so short a delay, a sample is as likely to belong to the frame that followed.
  const between = { start: workEnd, end: codeMs < SAMPLING_ERROR_MS ? workEnd : end };
  const { site, partly } = hottest(real, between, codeMs, (from, to) => holds.total(from, to));
  const began = real && site && workEnd === start ? runStart(real, site, start) : start;
  return { culprit: { kind: 'code', ...site }, culpritMs: codeMs + start - began, partly, began };
}

/** The function with most samples in a stretch, leaving out the time that `excluded` gives. */
function hottest(
  real: Evidence | undefined,
  { start, end }: Stretch,
  culpritMs: number,
  excluded = (_from: number, _to: number): number => 0,
): { site: Site | undefined; partly: boolean } {
  const samples = real?.samples;
  if (!samples?.length) return { site: undefined, partly: false };
  const totals = new Map<Site, number>();
  let site: Site | undefined;
  let siteMs = 0;
  for (let row = samples.countUpTo(END, start); row < samples.length; row++) {
    const from = Math.max(start, samples.get(row, START));
    const to = Math.min(end, samples.get(row, END));
    if (from >= end) break;
    const ms = (totals.get(samples.tag(row)) ?? 0) + to - from - excluded(from, to);
    totals.set(samples.tag(row), ms);
    if (ms > siteMs) [site, siteMs] = [samples.tag(row), ms];
  }
  return { site, partly: site !== undefined && siteMs + SAMPLING_ERROR_MS < culpritMs / 2 };
}

/** When a function that was running at `time` began to, or else `time`. */
function runStart({ samples }: Evidence, site: Site, time: number): number {
  let began = time;
  const latest = Math.min(samples.countUpTo(END, time), samples.length - 1);
  for (let row = latest; row >= 0 && samples.tag(row) === site; row--) {
    if (samples.get(row, END) < began - SAMPLING_ERROR_MS) break;
    began = Math.min(began, samples.get(row, START));
  }
  return began;
}

function wasStopped({ resumes, readings }: Evidence, { start, frameEnd }: Delay): boolean {
  const next = resumes.countUpTo(0, start);
  if (next === resumes.length) return false;
  const heardAt = resumes.get(next, 0);
  const waitedBy = (time: number): number => {
    const row = readings.countUpTo(READING.time, time) - 1;
    return row < 0 ? NaN : readings.get(row, READING.coreWaitMs);
  };
  // On a busy machine, the thread may have to wait for a core before it can hear the signal.
  const waitedMs = Math.max(0, waitedBy(heardAt) - waitedBy(frameEnd) || 0);
  return heardAt - waitedMs <= frameEnd + SIGNAL_LAG_MS;
}

/** What the OS's totals rose by, from before `from` to the end of a delay. NaN if unknown. */
function readingsOver({ readings }: Evidence, from: number, { end, frameEnd }: Delay) {
  const first = readings.countUpTo(READING.time, from) - 1;
  const last = Math.min(
    readings.countUpTo(READING.time, end - AT_BEGINNING_MS),
    readings.countUpTo(READING.time, frameEnd) - 1,
  );
  const rise = (column: number): number =>
    first < 0 ? NaN : readings.get(last, column) - readings.get(first, column);
  return { coreWaitMs: rise(READING.coreWaitMs), throttles: rise(READING.throttles) };
}
