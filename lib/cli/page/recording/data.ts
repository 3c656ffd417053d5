// The recording as the page holds it, and the questions that the page asks of it.

import type { RecordingPageData } from '../../../trace/formats/html';
import type { PageCulprit } from '../../../trace/formats/page-culprits';
import type { FrameRow } from '../../../trace/formats/page-rows';
import { readData } from '../common';
import type { Kind } from './kinds';

export type Frame = ReturnType<typeof frameOf>;
export type Miss = Frame & { culprit: number; kind: Kind; words: string };

/** Misses that were late together, for one reason. */
export type Stall = { worst: Miss; misses: number };

/** Its `id` is how an address names it. `x` and `y` are its seconds into the run, and its frame time. */
function frameOf([loop, count, tick, atMs, y, latenessMs, workMs, blame]: FrameRow, id: number) {
  const [culprit, kind, words, guiltyLoop, guiltyCount] = blame ?? [];
  const figures = { id, loop, count, tick, x: atMs / 1000, y, latenessMs, workMs };
  return Object.assign(figures, { culprit, kind: kind as Kind, words, guiltyLoop, guiltyCount });
}

export const data = readData<RecordingPageData>();
export const END = Math.max(data.durationMs / 1000, 0.001);
export const frameById = data.frames.map(frameOf);

export const isMiss = (frame?: Frame): frame is Miss => frame?.culprit !== undefined;
export const labelOf = (loop: number) => data.loops[loop]?.cells[0] ?? 'a loop that has ended';
export const inMs = (ms: number): string => `${ms.toFixed(1)} ms`;
export const nameOf = ({ tick, count }: Frame) =>
  tick === null ? `frame ${count}` : `tick ${tick}`;
export const fullNameOf = (frame: Frame): string => `${labelOf(frame.loop)}, ${nameOf(frame)}`;

/** Each loop's frames, by count. If a frame has several rows, the first that is a miss wins. */
const loops = new Map<number, Map<number, Frame>>();
for (const frame of frameById) {
  const own = loops.get(frame.loop) ?? new Map<number, Frame>();
  loops.set(frame.loop, isMiss(own.get(frame.count)) ? own : own.set(frame.count, frame));
}

const inOrder = (a: Frame, b: Frame): number => a.x - b.x || a.count - b.count;
export const allFrames = [...loops.values()].flatMap((own) => [...own.values()]).sort(inOrder);
export const framesOf = (loop: number) => [...(loops.get(loop)?.values() ?? [])].sort(inOrder);

export function sentenceOf(miss: Miss): string {
  const late = miss.kind === 'heavy' ? '' : `, ${inMs(miss.latenessMs)} late`;
  return `${fullNameOf(miss)}${late}: ${miss.words}`;
}

/** The frames of its loop whose counts are within `reach` of its own. */
export function framesAround({ loop, count }: Frame, reach: number): Frame[] {
  const counts = Array.from({ length: 2 * reach + 1 }, (_, at) => count - reach + at);
  return counts.flatMap((near) => loops.get(loop)?.get(near) ?? []);
}

/** Groups overlapping misses that have one culprit into stalls, with the worst first. */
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

/** The culprits of these misses alone, each with its index in `data.culprits`. Costly ones lead. */
export function culpritsOf(misses: Miss[]): [number, PageCulprit][] {
  const totals = new Map<number, PageCulprit>();
  for (const { worst, misses: count } of stallsOf(misses)) {
    const culprit = data.culprits[worst.culprit];
    if (!culprit) continue;
    const none = { misses: 0, totalMs: 0, worstMs: worst.latenessMs };
    const total = totals.get(worst.culprit) ?? { ...culprit, kind: worst.kind, ...none };
    total.misses += count;
    total.totalMs += worst.latenessMs;
    totals.set(worst.culprit, total as PageCulprit);
  }
  return [...totals].sort(([, a], [, b]) => +!a.advice - +!b.advice || b.totalMs - a.totalMs);
}

/** A mark for each frame of this loop that made others late. A click goes to the worst of those. */
export function heavyFrames(loop: number, misses: Miss[]): Miss[] {
  const caused = misses.filter(({ guiltyLoop }) => guiltyLoop === loop);
  return [...Map.groupBy(caused, ({ guiltyCount }) => guiltyCount)].flatMap(([count, victims]) => {
    const frame = loops.get(loop)?.get(count ?? NaN);
    if (!frame) return [];
    const { id, culprit, latenessMs } = victims.reduce((a, b) =>
      b.latenessMs > a.latenessMs ? b : a,
    );
    const words = `it took ${inMs(frame.workMs)}, which made ${victims.length} of the frames late, by up to ${inMs(latenessMs)}`;
    return { ...frame, y: frame.workMs, kind: 'heavy', id, culprit, words };
  });
}
