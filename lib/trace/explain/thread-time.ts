import {
  END,
  type Evidence,
  HOLD_WOKE_LATE,
  type Loop,
  type Pause,
  REAL_TIME,
  START,
  ticksAt,
} from '../evidence';
import type { Collection, Ticks } from '../types';
import { Spans } from './spans';

/** A long job that yields often, so that its caller can give the event loop a turn. */
export type Steps<Result> = Generator<undefined, Result>;

/** A walk over rows that does little with each yields after this many. */
export const ROWS_PER_STEP = 64;

export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The stretches of one base's time that some delay needs. Most of a recording is in none. */
export class Wanted {
  readonly #stretches: [from: number, to: number][] = [];
  #next = 0;

  /** In the order of their ends. */
  add(from: number, to: number): void {
    while ((this.#stretches.at(-1)?.[1] ?? -Infinity) >= from) {
      from = Math.min(from, this.#stretches.pop()?.[0] as number);
    }
    this.#stretches.push([from, to]);
  }

  /** To be asked in the order of time. */
  touches(start: number, end: number): boolean {
    while ((this.#stretches[this.#next]?.[1] ?? Infinity) < start) this.#next += 1;
    return (this.#stretches[this.#next]?.[0] ?? Infinity) <= end;
  }
}

/** Nothing marks where the gap before the first frame began, and its weight must be finite. */
const LONGEST_FIRST_GAP_MS = 3_600_000;

/** Who had the thread when, in the time of one base. */
export class ThreadTime {
  readonly collections: Spans<Collection>;
  readonly profiler: Spans<Pause>;
  /** Frames, less the pauses inside them. */
  readonly holds: Spans<{ loop: Loop; ticks: Ticks | undefined }>;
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

export function* threadTimes(
  { holds, pauses }: Evidence,
  wanted: Map<number, Wanted>,
): Steps<Map<number, ThreadTime>> {
  const times = new Map<number, ThreadTime>();
  if (wanted.size === 0) return times;
  const rowsByBase = new Map<number, number[]>();
  for (let row = 0; row < holds.length; row++) {
    if (row % ROWS_PER_STEP === 0) yield;
    const { base } = holds.tag(row);
    if (!wanted.get(base)?.touches(holds.get(row, START), holds.get(row, END))) continue;
    if (!rowsByBase.has(base)) rowsByBase.set(base, []);
    rowsByBase.get(base)?.push(row);
  }

  for (const [base, rows] of rowsByBase) {
    const pauseCount = base === REAL_TIME ? pauses.length : 0;
    const time = new ThreadTime(rows.length, pauseCount);
    times.set(base, time);
    for (let row = 0; row < pauseCount; row++) {
      if (row % ROWS_PER_STEP === 0) yield;
      const [pause, start, end] = [pauses.tag(row), pauses.get(row, START), pauses.get(row, END)];
      if (pause === 'profiler') time.profiler.add(pause, start, end);
      else time.collections.add(pause, start, end);
    }
    let lastEnd: number | undefined;
    for (const row of rows) {
      const [start, end] = [holds.get(row, START), holds.get(row, END)];
      const gapBegan = lastEnd ?? start - LONGEST_FIRST_GAP_MS;
      if (holds.get(row, HOLD_WOKE_LATE)) time.lateSleeps.add(null, gapBegan, start);
      time.holds.add({ loop: holds.tag(row), ticks: ticksAt(holds, row) }, start, end);
      lastEnd = end;
      yield;
    }
  }
  return times;
}
