import {
  END,
  type Evidence,
  HOLD_WOKE_LATE,
  type Loop,
  type Pause,
  REAL_TIME,
  START,
} from '../evidence';
import type { Collection } from '../types';
import { Spans } from './spans';

/** A long job that yields often, so that its caller can give the event loop a turn. */
export type Steps<Result> = Generator<undefined, Result>;

/** Nothing marks where the gap before the first frame began, and its weight must be finite. */
const LONGEST_FIRST_GAP_MS = 3_600_000;

/** Who had the thread when, in the time of one base. */
export class ThreadTime {
  readonly collections: Spans<Collection>;
  readonly profiler: Spans<Pause>;
  /** Frames, less the pauses inside them. */
  readonly holds: Spans<Loop>;
  /** The gaps before frames for which the OS woke the thread late. */
  readonly lateSleeps: Spans<null>;

  constructor(holds: number, pauses: number) {
    const unpaused = (start: number, end: number): number => this.unpaused(start, end);
    this.collections = new Spans(pauses);
    this.profiler = new Spans(pauses);
    this.holds = new Spans(holds, unpaused);
    this.lateSleeps = new Spans(holds, unpaused);
  }

  /** The length of a stretch, less the pauses in it. */
  unpaused(from: number, to: number): number {
    if (!(to > from)) return 0;
    return Math.max(
      0,
      to - from - this.collections.total(from, to) - this.profiler.total(from, to),
    );
  }
}

export function* threadTimes({ holds, pauses }: Evidence): Steps<Map<number, ThreadTime>> {
  const counts = new Map([[REAL_TIME, 0]]);
  for (let row = 0; row < holds.length; row++) {
    const { base } = holds.tag(row);
    counts.set(base, (counts.get(base) ?? 0) + 1);
    yield;
  }
  const times = new Map<number, ThreadTime>();
  for (const [base, count] of counts) {
    times.set(base, new ThreadTime(count, base === REAL_TIME ? pauses.length : 0));
    yield;
  }

  const real = times.get(REAL_TIME) as ThreadTime;
  for (let row = 0; row < pauses.length; row++) {
    const [pause, start, end] = [pauses.tag(row), pauses.get(row, START), pauses.get(row, END)];
    if (pause === 'profiler') real.profiler.add(pause, start, end);
    else real.collections.add(pause, start, end);
    yield;
  }

  const lastEnds = new Map<number, number>();
  for (let row = 0; row < holds.length; row++) {
    const [loop, start, end] = [holds.tag(row), holds.get(row, START), holds.get(row, END)];
    const time = times.get(loop.base) as ThreadTime;
    const gapBegan = lastEnds.get(loop.base) ?? start - LONGEST_FIRST_GAP_MS;
    if (holds.get(row, HOLD_WOKE_LATE)) time.lateSleeps.add(null, gapBegan, start);
    time.holds.add(loop, start, end);
    lastEnds.set(loop.base, end);
    yield;
  }
  return times;
}
