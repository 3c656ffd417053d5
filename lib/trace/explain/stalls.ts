// Groups misses. One stall makes every loop late, and a loop that catches up is late many times over.

import { FRAME, type Loop, START, ticksAt } from '../evidence';
import type { Rows } from '../ring';
import type { Site } from '../types';
import type { Stretch } from './blame';
import type { ExplainedFrame, Explanation } from './frames';
import { ROWS_PER_STEP, type Steps } from './thread-time';

export const MOST_STALLS = 100;
export const MOST_GROUPS = 1000;
const FRAMES_EACH_SIDE = 30;

export interface LateFrame {
  frame: ExplainedFrame;
  miss: Explanation;
  /** How many of the thread's frames came before it. */
  index: number;
}

export interface NearFrame {
  start: number;
  count: number;
  tick: number | undefined;
  deltaMs: number;
  latenessMs: number;
  workMs: number;
  late: boolean;
}

/** Delays that overlap, and have one culprit. It is replaced when it grows, so copies can share it. */
export interface Stall extends Readonly<Stretch> {
  readonly id: number;
  readonly worst: LateFrame;
  readonly misses: number;
  /** The frames of the worst one's loop, on both sides of it. */
  readonly around?: NearFrame[] | undefined;
}

/** The stalls of one function, or else of one loop's work, or else of one kind. */
export interface Group {
  site: Site | undefined;
  loop: Loop | undefined;
  stalls: number;
  misses: number;
  totalMs: number;
  worst: LateFrame;
  latest: Stall | undefined;
}

/** The loop whose work is to blame, if one is. */
export function guiltyLoop({ frame, miss }: Omit<LateFrame, 'index'>): Loop | undefined {
  if (miss.culprit.kind === 'work') return frame.loop;
  return miss.partly ? undefined : miss.other;
}

function siteOf({ culprit, partly }: Explanation): Site | undefined {
  const { function: name, file, line } = culprit as Site;
  return file === undefined || partly ? undefined : { function: name, file, line };
}

function kindKey({ culprit }: Explanation): string {
  if (culprit.kind === 'gc') return culprit.collection;
  if (culprit.kind !== 'os') return culprit.kind;
  return culprit.stopped ? 'stopped' : `os ${culprit.throttled === true}`;
}

/** Misses with one key are in one `Group`. */
export function groupKey(late: Omit<LateFrame, 'index'>): string | Loop {
  const site = siteOf(late.miss);
  return site
    ? `${site.file}:${site.line}:${site.function}`
    : (guiltyLoop(late) ?? kindKey(late.miss));
}

function nearFrame(frames: Rows<Loop>, row: number): NearFrame {
  return {
    start: frames.get(row, START),
    count: frames.get(row, FRAME.count),
    tick: ticksAt(frames, row)?.tick,
    deltaMs: frames.get(row, FRAME.deltaMs),
    latenessMs: frames.get(row, FRAME.latenessMs),
    workMs: frames.get(row, FRAME.workMs),
    late: frames.get(row, FRAME.miss) > 0,
  };
}

const latenessOf = ({ worst }: Stall): number => worst.miss.latenessMs;

export class Stalls {
  readonly groups = new Map<string | Loop, Group>();
  #worst = new Map<number, Stall>();
  /** A stall must be worse than this to be among the worst. */
  #leastMs = -Infinity;
  #count = 0;

  /** Worst first. */
  get worst(): Stall[] {
    const sorted = [...this.#worst.values()].sort((a, b) => latenessOf(b) - latenessOf(a));
    return sorted.slice(0, MOST_STALLS);
  }

  *copyFrom(other: Stalls): Steps<void> {
    this.#worst = new Map(other.#worst);
    this.#leastMs = other.#leastMs;
    this.#count = other.#count;
    for (const [key, group] of other.groups) {
      this.groups.set(key, { ...group });
      yield;
    }
  }

  /** Gives the delay that this adds: none for the time in which another frame was waiting too. */
  add(late: LateFrame): number {
    const { delay, latenessMs } = late.miss;
    const group = this.#groupOf(late);
    const { latest } = group;
    const goesOn =
      latest?.worst.frame.loop.base === late.frame.loop.base &&
      delay.start <= latest.end &&
      delay.end >= latest.start;
    const before = goesOn ? latest : undefined;
    const keepsWorst = before && latenessMs <= latenessOf(before);
    const stall: Stall = {
      id: before?.id ?? this.#count++,
      start: Math.min(delay.start, before?.start ?? Infinity),
      end: Math.max(delay.end, before?.end ?? -Infinity),
      misses: (before?.misses ?? 0) + 1,
      worst: keepsWorst ? before.worst : late,
      around: keepsWorst ? this.#worst.get(before.id)?.around : undefined,
    };
    const addedMs = stall.end - stall.start - (before ? before.end - before.start : 0);
    group.latest = stall;
    group.misses += 1;
    group.totalMs += addedMs;
    if (!before) group.stalls += 1;
    if (latenessMs > group.worst.miss.latenessMs) group.worst = late;
    if (latenessOf(stall) > this.#leastMs || this.#worst.has(stall.id)) {
      this.#worst.set(stall.id, stall);
    }
    if (this.#worst.size >= 2 * MOST_STALLS) this.#keepWorst();
    return addedMs;
  }

  /** Copies the frames around each new one of the worst. `dropped` frames came before `frames`. */
  *keepSurroundings(frames: Rows<Loop>, dropped: number): Steps<void> {
    this.#keepWorst();
    const stalls = this.worst.filter(({ around, worst }) => !around && worst.index >= dropped);
    if (stalls.length === 0) return;
    const rowsByLoop = new Map(stalls.map(({ worst }) => [worst.frame.loop, [] as number[]]));
    const places = new Map(stalls.map(({ worst }) => [worst.index - dropped, 0]));
    for (let row = 0; row < frames.length; row++) {
      const count = rowsByLoop.get(frames.tag(row))?.push(row);
      if (count && places.has(row)) places.set(row, count - 1);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (const stall of stalls) {
      const at = places.get(stall.worst.index - dropped) as number;
      const around = rowsByLoop
        .get(stall.worst.frame.loop)
        ?.slice(Math.max(0, at - FRAMES_EACH_SIDE), at + FRAMES_EACH_SIDE + 1)
        .map((row) => nearFrame(frames, row));
      this.#worst.set(stall.id, { ...stall, around });
      yield;
    }
  }

  /** Forgets the groups with least delay, if there are too many, and says whether it did. */
  trim(): boolean {
    if (this.groups.size <= MOST_GROUPS) return false;
    const sorted = [...this.groups].sort(([, a], [, b]) => b.totalMs - a.totalMs);
    for (const [key] of sorted.slice(MOST_GROUPS)) this.groups.delete(key);
    return true;
  }

  #keepWorst(): void {
    const { worst } = this;
    this.#worst = new Map(worst.map((stall) => [stall.id, stall]));
    if (worst.length === MOST_STALLS) this.#leastMs = latenessOf(worst.at(-1) as Stall);
  }

  #groupOf(late: LateFrame): Group {
    const key = groupKey(late);
    let group = this.groups.get(key);
    if (!group) {
      const site = siteOf(late.miss);
      const loop = site ? undefined : guiltyLoop(late);
      group = { site, loop, stalls: 0, misses: 0, totalMs: 0, worst: late, latest: undefined };
      this.groups.set(key, group);
    }
    return group;
  }
}
