// The internal side of a clock. Unlike the public `Clock`, it tells a wait when its spin is about to
// begin, and one wait object serves a loop for life. Calls go one way: from a timeline to its waits.

import type { SpinMs } from './clock';
import type { HeapEntry } from './deadline-heap';

/** Counts the waits that have been asked for, on all timelines. */
export const asked = { count: 0 };

/** The entry that says when a wait that shares no wake needs the thread. */
export type OwnWake = HeapEntry;

/** `Draft` is what the wait makes before its spin, and is given back after it. */
export abstract class Wait<Draft = unknown> implements HeapEntry {
  keepsAlive = true;

  // These belong to the timeline that holds the wait.
  due = NaN;
  askedAt = NaN;
  /** Its number in `asked`. A turn of the event loop serves no wait that was asked for within it. */
  order = 0;
  ticket = 0;
  ownWake: OwnWake | undefined;

  /** `spinMs` may not change while the wait is on a timeline. */
  constructor(public spinMs: SpinMs) {}

  /** The wait has left its timeline, and `fire` is next, with nothing but the spin in between. */
  prepare?(): Draft;

  /**
   * The wait is due. `blocked` says that any delay came from other work on the thread rather than
   * from the OS. Returns the time at which its work ended, or nothing if it goes on in microtasks.
   */
  abstract fire(time: number, spunMs: number, blocked: boolean, draft: Draft): number | undefined;

  /** Reads from all the memory that firing will need, and returns a number made of what it read. */
  touch?(): number;

  /** For a wait whose time a jump changes. It is called while the wait is on the timeline. */
  jumped?(): void;
}

/** The time that a timeline's waits leave free, for a long job to use. */
export interface Gaps {
  /** The length of all holds so far, which a recording must not take for anyone's work. */
  readonly heldMs?: number;
  /** The timeline that they are the gaps of. */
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

/** The pauses of a timeline, for whoever feeds something that goes on in real time meanwhile. */
export interface Pauses {
  /** How long it has been paused in all, in the time of the timeline at the bottom. */
  readonly totalMs: number;
  /** How many times as fast as that timeline it runs now. It is 0 during a pause. */
  readonly speed: number;
  /** Calls back whenever it, or a timeline below it, resumes. */
  watch(onResume: () => void): void;
  unwatch(onResume: () => void): void;
}

export interface Timeline {
  /** Those of the timeline at the bottom, on which every wait of a derived clock also stands. */
  readonly gaps: Gaps;
  /** How often `now()` has jumped, on this timeline or any below it. */
  readonly jumps: number;
  /** Whether its time stands still, and so it fires no wait. */
  readonly paused: boolean;
  /** Only a derived timeline can pause. */
  readonly pauses?: Pauses;
  now(): number;
  /**
   * Fires `wait` on a later turn of the event loop, once it is `due`. If that had passed at
   * `askedAt`, it goes behind the waits that were due by then, so a loop that has fallen behind
   * starves no other. A wait that stands in for another passes on that one's `order`.
   * It changes nothing if it throws.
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
