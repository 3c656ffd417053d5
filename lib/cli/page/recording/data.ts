// The recording as the page holds it, and the questions that the page asks of it.

import type { PageCulprit, Reason, RecordingPageData } from '../../../trace/formats/page-data';
import { readData } from '../common';

export interface Frame {
  /** Its place in `data.frames`, which is how an address names it. */
  id: number;
  loop: number;
  count: number;
  tick: number | null;
  /** Seconds into the run, and the frame time in ms: its point on the chart. */
  x: number;
  y: number;
  latenessMs: number;
  workMs: number;
  culprit: number | undefined;
  reason: number | undefined;
}

export type Miss = Frame & { culprit: number; reason: number };

/** Misses that were late together, for one reason. */
export interface Stall {
  worst: Miss;
  misses: number;
}

export const data = readData<RecordingPageData>();

export const frameById = data.frames.map(
  ([loop, count, tick, atMs, y, latenessMs, workMs, culprit, reason], id): Frame => ({
    id,
    loop,
    count,
    tick,
    x: atMs / 1000,
    y,
    latenessMs,
    workMs,
    culprit,
    reason,
  }),
);

const allFrames = frameById.toSorted((a, b) => a.x - b.x || a.count - b.count);
const framesByLoop = new Map<number, Frame[]>();
for (const frame of allFrames) {
  if (!framesByLoop.get(frame.loop)?.push(frame)) framesByLoop.set(frame.loop, [frame]);
}

export const isMiss = (frame?: Frame): frame is Miss => frame?.culprit !== undefined;
export const labelOf = (loop: number): string => data.loops[loop]?.[0] ?? 'a loop that has ended';
export const kindOf = (miss: Miss): Reason[0] => (data.reasons[miss.reason] as Reason)[0];
export const reasonOf = (miss: Miss): string => (data.reasons[miss.reason] as Reason)[1];

export function nameOf({ tick, count }: Frame): string {
  return tick === null ? `frame ${count}` : `tick ${tick}`;
}

export function sentenceOf(miss: Miss): string {
  const late = `${miss.latenessMs.toFixed(1)} ms late`;
  return `${labelOf(miss.loop)}, ${nameOf(miss)}, ${late}: ${reasonOf(miss)}`;
}

/** Of one loop, or of all, in order of time. */
export function framesOf(loop: number | undefined): Frame[] {
  return loop === undefined ? allFrames : (framesByLoop.get(loop) ?? []);
}

/** Up to `reach` frames of its loop on each side, stopping where the recording has a gap. */
export function framesAround(frame: Frame, reach: number): Frame[] {
  const frames = framesOf(frame.loop);
  const at = frames.indexOf(frame);
  return frames
    .slice(Math.max(0, at - reach), at + reach + 1)
    .filter(({ count }) => Math.abs(count - frame.count) <= reach);
}

/** Worst first. One stall makes every loop late, and a loop that catches up is late many times. */
export function stallsOf(misses: Miss[]): Stall[] {
  const stalls: Stall[] = [];
  const open = new Map<number, { stall: Stall; end: number }>();
  for (const miss of misses) {
    const latest = open.get(miss.culprit);
    const joins = latest && miss.x - miss.latenessMs / 1000 < latest.end;
    const stall = joins ? latest.stall : { worst: miss, misses: 0 };
    if (!joins) stalls.push(stall);
    stall.misses += 1;
    if (miss.latenessMs > stall.worst.latenessMs) stall.worst = miss;
    open.set(miss.culprit, { stall, end: miss.x });
  }
  return stalls.sort((a, b) => b.worst.latenessMs - a.worst.latenessMs);
}

/** The culprits of these misses alone, each with its index in `data.culprits`. */
export function culpritsOf(misses: Miss[]): [number, PageCulprit][] {
  const totals = new Map<number, PageCulprit>();
  for (const { worst, misses: count } of stallsOf(misses)) {
    const culprit = data.culprits[worst.culprit];
    if (!culprit) continue;
    const none = { misses: 0, totalMs: 0, worstMs: worst.latenessMs };
    const total = totals.get(worst.culprit) ?? { ...culprit, kind: kindOf(worst), ...none };
    total.misses += count;
    total.totalMs += worst.latenessMs;
    totals.set(worst.culprit, total);
  }
  return [...totals].sort(([, a], [, b]) => b.totalMs - a.totalMs);
}
