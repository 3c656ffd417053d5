// Groups misses into stalls, and stalls by culprit. One pause can make every loop late, and a loop
// that catches up is late many times over, but the reader should hear of that pause once.

import { FRAME, type Loop } from '../evidence';
import type { Rows } from '../ring';
import type { Site } from '../types';
import { type ExplainedFrame, type Explanation, frameAt } from './frames';
import type { Stretch } from './spans';
import { ROWS_PER_STEP, type Steps } from './steps';

export const MOST_STALLS = 100;
export const MOST_GROUPS = 1000;
const FRAMES_EACH_SIDE = 30;

type Blamed = { frame: ExplainedFrame; miss: Explanation };
export type NearFrame = ReturnType<typeof nearFrame>;

export interface LateFrame extends Blamed {
  /** How many of the thread's frames came before it. */
  index: number;
  /** The frames of its loop on both sides of it. Only the worst frame of a stall gets these. */
  around?: NearFrame[] | undefined;
}

/** Overlapping delays with one culprit. It never changes, so that ledgers can share it. */
export type Stall = Readonly<Stretch & { worst: LateFrame; misses: number }>;

/** The running totals of a `Group`. */
export const NO_HARM = {
  stalls: 0,
  misses: 0,
  /** How long it kept at least one frame waiting, and how much of that was in costly delays. */
  totalMs: 0,
  costlyMs: 0,
  /** The slots that the late frames skipped, and how many of those were not a `GameLoop`'s. */
  skipped: 0,
  lostSlots: 0,
  /** A `GameLoop` that skips slots either runs their ticks late, or drops them. */
  lateTicks: 0,
  droppedTicks: 0,
};
export type Harm = typeof NO_HARM;

/** All the stalls of one culprit: a function if one is known, or else a loop, or else a kind. */
export interface Group extends Harm {
  key: string | Loop;
  worst: LateFrame;
  latest: Stall | undefined;
}

/** A delay is costly if it lost a slot or a tick, or left its loop a whole period to catch up. */
export function isCostly({ frame, miss }: Blamed): boolean {
  return frame.skipped > 0 || frame.droppedTicks > 0 || miss.latenessMs >= frame.periodMs;
}

export const worstFirst = (a: Blamed, b: Blamed): number =>
  Number(isCostly(b)) - Number(isCostly(a)) || b.miss.latenessMs - a.miss.latenessMs;

export const mostHarmFirst = (a: Harm, b: Harm): number =>
  b.costlyMs - a.costlyMs || b.totalMs - a.totalMs;

/** The loop whose work is to blame, if one is. */
export function guiltyLoop({ frame, miss }: Blamed): Loop | undefined {
  if (miss.culprit.kind === 'work') return frame.loop;
  return miss.culprit.kind === 'loop' && !miss.partly ? miss.other : undefined;
}

export function guiltySite({ culprit, partly }: Explanation): Site | undefined {
  const { function: name, file, line } = culprit as Site;
  return file === undefined || partly ? undefined : { function: name, file, line };
}

/** Misses with one key are in one `Group`. */
export function groupKey(late: Blamed): string | Loop {
  const { culprit } = late.miss;
  const site = guiltySite(late.miss);
  if (site) return `${site.file}:${site.line}:${site.function}`;
  if (culprit.kind === 'gc') return culprit.likely ? 'likely gc' : culprit.collection;
  if (culprit.kind === 'os')
    return culprit.stopped ? 'stopped' : `os ${culprit.throttled === true}`;
  return culprit.kind === 'work' && culprit.waiting ? 'await' : (guiltyLoop(late) ?? culprit.kind);
}

function nearFrame(frames: Rows<Loop>, row: number) {
  const { start, count, tick, deltaMs, latenessMs, workMs } = frameAt(frames, row);
  return { start, count, tick, deltaMs, latenessMs, workMs, late: frames.get(row, FRAME.miss) > 0 };
}

export class Stalls {
  readonly groups = new Map<string | Loop, Group>();
  /** Worst first. */
  worst: Stall[] = [];

  /** Of the stalls of several threads, forgets those that are not among the worst of all. */
  static keepWorstOf(threads: Stalls[]): void {
    const all = threads.flatMap(({ worst }) => worst).sort((a, b) => worstFirst(a.worst, b.worst));
    const kept = new Set(all.slice(0, MOST_STALLS));
    for (const stalls of threads) stalls.worst = stalls.worst.filter((stall) => kept.has(stall));
  }

  /** Returns how much delay this adds. Time in which another frame was waiting counts only once. */
  add(late: LateFrame, misses: number): number {
    const { frame, miss } = late;
    const key = groupKey(late);
    const group = this.groups.get(key) ?? { key, worst: late, latest: undefined, ...NO_HARM };
    this.groups.set(key, group);
    const { latest } = group;
    const isSameBase = latest?.worst.frame.loop.base === frame.loop.base;
    const goesOn = isSameBase && miss.delay.start <= latest.end && miss.delay.end >= latest.start;
    const before = goesOn ? latest : undefined;
    const stall: Stall = {
      start: Math.min(miss.delay.start, before?.start ?? Infinity),
      end: Math.max(miss.delay.end, before?.end ?? -Infinity),
      misses: (before?.misses ?? 0) + misses,
      worst: before && worstFirst(before.worst, late) <= 0 ? before.worst : late,
    };
    const addedMs = lengthOf(stall) - lengthOf(before);
    group.latest = stall;
    group.stalls += before ? 0 : 1;
    group.misses += misses;
    group.totalMs += addedMs;
    group.costlyMs += costlyLengthOf(stall) - costlyLengthOf(before);
    group.skipped += frame.skipped;
    if (!frame.loop.isGame) group.lostSlots += frame.skipped;
    else if (frame.skipped > 0) group.lateTicks += frame.ticks;
    group.droppedTicks += frame.droppedTicks;
    if (worstFirst(late, group.worst) < 0) group.worst = late;

    const { worst } = this;
    const listedAt = before ? worst.indexOf(before) : -1;
    if (listedAt >= 0) worst.splice(listedAt, 1);
    const at = worst.findLastIndex((other) => worstFirst(other.worst, stall.worst) <= 0) + 1;
    worst.splice(at, 0, stall);
    if (worst.length > MOST_STALLS) worst.pop();
    return addedMs;
  }

  /** Copies the frames around each new one of the worst. `dropped` frames came before `frames`. */
  *keepSurroundings(frames: Rows<Loop>, dropped: number): Steps<void> {
    const lates = this.worst.flatMap(({ worst }) =>
      worst.around || worst.index < dropped ? [] : worst,
    );
    const rowsByLoop = new Map(lates.map(({ frame }) => [frame.loop, [] as number[]]));
    const places = new Map(lates.map(({ index }) => [index - dropped, 0]));
    for (let row = 0; row < frames.length && lates.length > 0; row++) {
      const count = rowsByLoop.get(frames.tag(row))?.push(row);
      if (count && places.has(row)) places.set(row, count - 1);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (const late of lates) {
      const at = places.get(late.index - dropped) as number;
      late.around = rowsByLoop
        .get(late.frame.loop)
        ?.slice(Math.max(0, at - FRAMES_EACH_SIDE), at + FRAMES_EACH_SIDE + 1)
        .map((row) => nearFrame(frames, row));
      yield;
    }
  }
}

const lengthOf = (stall?: Stall): number => (stall ? stall.end - stall.start : 0);
const costlyLengthOf = (stall?: Stall): number =>
  stall && isCostly(stall.worst) ? lengthOf(stall) : 0;
