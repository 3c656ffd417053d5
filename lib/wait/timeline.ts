// A timeline is the internal side of a clock: what our loops and sleeps really wait on. It differs
// from the public `Clock` in two ways, both for speed. It tells a wait when its spin is about to
// begin, so that the frame can be prepared beforehand. And a loop uses one wait object for life, so
// that waiting allocates nothing.

import type { SpinMs } from './clock';
import type { HeapEntry } from './deadline-heap';

/** Counts the waits that have been asked for, on all timelines. */
export const asked = { count: 0 };

/**
 * A request to be called at a deadline. `Draft` is whatever `prepare` makes before the spin, and
 * `fire` is given after it.
 */
export abstract class Wait<Draft = unknown> implements HeapEntry {
  keepsAlive = true;

  // The fields below are written by the timeline that the wait is on.
  due = NaN;
  askedAt = NaN;
  /**
   * The value of `asked.count` when it was asked for. It breaks ties between waits, and keeps a
   * turn from serving a wait that was asked for within that turn.
   */
  order = 0;
  ticket = 0;
  /** For a wait that shares no wake: the heap entry that says when it needs the thread. */
  ownWake: HeapEntry | undefined;

  /** `spinMs` may not change while the wait is on a timeline. */
  constructor(public spinMs: SpinMs) {}

  /** Called once the wait has left its timeline. Only the spin comes between this and `fire`. */
  prepare?(): Draft;

  /**
   * The wait is due. `blocked` says that any delay came from other work on the thread rather than
   * from the OS. Returns the time at which its work ended, or nothing if it goes on in microtasks.
   */
  abstract fire(time: number, spunMs: number, blocked: boolean, draft: Draft): number | undefined;

  /**
   * Reads the memory that firing will need, to bring it into the cache. Returns any number that
   * depends on what it read.
   */
  touch?(): number;

  /**
   * Called when the clock jumps while the wait is on the timeline. Only a wait whose deadline
   * should then move has this method.
   */
  jumped?(): void;
}

/** The time that a timeline's waits leave free, for a long job to use. */
export interface Gaps {
  /** The length of all holds so far, which a recording must not take for anyone's work. */
  readonly heldMs?: number;
  /** The timeline whose waits leave these gaps. */
  readonly timeline: Timeline;
  now(): number;
  /** The earliest time at which any wait needs the thread. */
  freeUntil(): number;
  /** Sets the one function that is called whenever waits have been served. */
  onNextGap(callback: (() => void) | undefined): void;
  /**
   * Jobs have had the thread from `began` until `now`. `goesOn` says that their steps took time, and
   * that more follow at once.
   */
  afterSteps(began: number, now: number, goesOn: boolean): void;
}

/**
 * The pauses of a timeline. Code that feeds something which runs on in real time, such as an audio
 * device, needs to know of them.
 */
export interface Pauses {
  /**
   * How long it has been paused in all, measured on the clock that it is ultimately derived from.
   */
  readonly totalMs: number;
  /** How many times as fast as that clock it runs now. It is 0 during a pause. */
  readonly speed: number;
  /** Calls back whenever it resumes, or a timeline that it is derived from does. */
  watch(onResume: () => void): void;
  unwatch(onResume: () => void): void;
}

export interface Timeline {
  /**
   * The gaps between waits. A derived timeline gives those of its base, because that is where its
   * waits end up.
   */
  readonly gaps: Gaps;
  /** How often `now()` has jumped, on this timeline or on any that it is derived from. */
  readonly jumps: number;
  /** Whether its time stands still, and so it fires no wait. */
  readonly paused: boolean;
  /** Only a derived timeline can pause. */
  readonly pauses?: Pauses;
  now(): number;
  /**
   * Fires `wait` on a later turn of the event loop, once it is `due`. It changes nothing if it
   * throws.
   *
   * `askedAt` is the present time. A wait that is already overdue is ranked by that time, and so
   * goes behind the other due waits. That keeps a loop that has fallen behind from starving the
   * others. A wait that stands in for one on a derived timeline passes that one's `order`.
   */
  add(wait: Wait, due: number, askedAt: number, order?: number): void;
  /** Does nothing to a wait that has already left. */
  remove(wait: Wait): void;
  /** Sets `wait.keepsAlive`, whether or not the wait is on the timeline. */
  keepAlive(wait: Wait, on: boolean): void;
  /** Throws what `block` would, before anything has changed. */
  checkBlocking?(): void;
  /** Blocks the thread, then prepares and fires `wait`. Returns its draft. */
  block<Draft>(wait: Wait<Draft>, due: number): Draft;
}
