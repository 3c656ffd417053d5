// The evidence is what a recording keeps about one thread: tables of plain facts. `Recorder` fills
// them, explain/ finds the culprit of each *miss* (a late frame), and formats/ writes the result.
//
// A loop's *base* is the clock at the bottom of its stack of clocks. `start` and `end` are in the
// base's time, so that loops on different clocks can be compared if they share a base.
// A frame's *stint* is the part of it that is known to have had the thread to itself. A frame that
// awaits can last far longer than its stint.

import { Ring, type Rows } from './ring';
import type { Collection, Site, Ticks } from './types';

export interface Loop {
  /** Counts a thread's loops from 1, in the order of their first frames. */
  id: number;
  name: string | undefined;
  /** `REAL_TIME`, or a number for another base, such as a virtual clock. */
  base: number;
  isGame?: boolean;
}

export const REAL_TIME = 0;

/** The first two columns of every table but `readings` and `resumes`. */
export const START = 0;
export const END = 1;

export const FRAME = {
  /** How many of the base's milliseconds pass in one of the loop's own. */
  scale: 2,
  /** An index into `MISSES`. */
  miss: 3,
  slot: 4,
  count: 5,
  deadline: 6,
  time: 7,
  deltaMs: 8,
  latenessMs: 9,
  skipped: 10,
  leadMs: 11,
  workMs: 12,
  periodMs: 13,
  /** How long the thread was idle during the frame. A frame with any idle time has awaited. */
  idleMs: 14,
  droppedTicks: 15,
  /** These two are also the last columns of `stints`. `ticksAt` reads them from either table. */
  lastTick: 16,
  ticks: 17,
} as const;
export const MISSES = [null, 'overrun', 'blocked', 'wake'] as const;

/** `wokeLate` is 1 if the thread was idle until the OS woke it, late, for this frame. */
export const STINT = { wokeLate: 2, count: 3 } as const;

/** The ticks of a row of `frames` or `stints`, if it ran any. */
export function ticksAt(rows: Rows<Loop>, row: number): Ticks | undefined {
  const ticks = rows.get(row, rows.width - 1);
  return ticks > 0 ? { tick: rows.get(row, rows.width - 2) - ticks + 1, ticks } : undefined;
}

/** The columns of `readings`. The last two are the OS's running totals, or NaN if unknown. */
export const READING = { time: 0, coreWaitMs: 1, throttles: 2 } as const;

/** Stands for the samples that V8 took while it was collecting garbage. */
export const GARBAGE: Site = { function: '(garbage collector)', file: '', line: 0 };

export type Tables = ReturnType<typeof makeTables>;
export type TableName = keyof Tables;

/** Milliseconds on a clock that all processes share, which puts their frames on one line. */
export const hrtimeMs = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

/** A frame, or a thread, is stuck once it has taken this much longer than a period. */
export const STUCK_MS = 1000;

/** A frame that began `forMs` ago, and has not ended. */
export interface Stuck {
  loop: Loop;
  count: number;
  tick: number | undefined;
  forMs: number;
  /** With no callback, a frame lasts until the next `wait()`, so the program may just be done. */
  hasCallback: boolean;
  /** Node exited for lack of work while the frame's callback was still awaiting. */
  isAbandoned?: boolean;
}

export interface ThreadInfo {
  pid: number;
  /** 0 for the main thread. */
  threadId: number;
  /** `hrtimeMs()` when this thread's `now()` was 0. */
  originMs: number;
  /** Which evidence is missing, in sentences. */
  notes: string[];
  /** When the thread last reported, in its `now()` time, and which frames were stuck then. */
  seenMs?: number;
  stuck?: Stuck[];
  /** Whether some frames were never looked at, so that a loss may have been missed. */
  hasGaps?: boolean;
}

export type Evidence = ThreadInfo & { [Name in TableName]: ReturnType<Tables[Name]['rows']> } & {
  /** All the frames still in memory. `frames` is the end of these, as far as `maxFrames` allows. */
  stored: Rows<Loop>;
  /** How many frames came before `stored`. */
  dropped: number;
  /** When the recording ended or was read, in the thread's `now()` time. */
  endMs: number;
};

export const DEFAULT_MAX_FRAMES = 100_000;
export const MOST_FRAMES = 10_000_000;
/** However few frames are kept, one late frame can need this many collections or samples. */
const LEAST_ROWS = 4096;

export function makeTables(maxFrames: number) {
  const rows = Math.max(maxFrames, LEAST_ROWS);
  return {
    /** Every frame, in the order in which they ended. */
    frames: new Ring<Loop>(18, maxFrames),
    stints: new Ring<Loop>(6, rows),
    /** Garbage collections, and the moments that the recorder spent fetching samples from V8. */
    pauses: new Ring<Collection | 'profiler'>(2, rows),
    /** Stretches in which the profiler saw one function running. They are kept only around misses. */
    samples: new Ring<Site>(2, rows),
    /** The OS's totals for the thread. On a busy machine, a frame can have one at each end. */
    readings: new Ring<null>(3, 2 * rows),
    /** The times at which the process got SIGCONT, which means that it had been stopped. */
    resumes: new Ring<null>(1, LEAST_ROWS),
  };
}

/** Takes a snapshot of the tables. `latest` limits how many frames and stints it has. */
export function evidenceOf(thread: ThreadInfo, tables: Tables, latest?: number): Evidence {
  const frames = tables.frames.rows(latest);
  return {
    frames,
    stored: frames,
    dropped: tables.frames.added - frames.length,
    endMs: NaN,
    stints: tables.stints.rows(latest),
    pauses: tables.pauses.rows(),
    samples: tables.samples.rows(),
    readings: tables.readings.rows(),
    resumes: tables.resumes.rows(),
    // This comes last, because V8 gives a new shape to each object that begins with a spread.
    ...thread,
  };
}
