// The internal side of a clock. Unlike the public `Clock`, it tells a wait when its spin is about to
// begin, and one wait object serves a loop for life. Calls go one way: from a timeline to its waits.

import type { SpinMs } from '../core/clock';
import type { HeapEntry } from '../core/deadline-heap';

let asked = 0;

/** The `order` of the wait that was asked for last, on any timeline. */
export function latestOrder(): number {
  return asked;
}

export abstract class Wait implements HeapEntry {
  // A wait that stands in for another, on the timeline below it, copies these and converts the
  // deadline. None of them may change while the wait is on a timeline.
  deadline = NaN;
  /** How far ahead the deadline was when it was asked for. Negative if it had already passed. */
  aheadMs = NaN;
  /** Rises with each `ask`. A turn of the event loop serves no wait that was asked for within it. */
  order = 0;
  keepsAlive = true;

  /** These belong to the timeline that holds the wait. */
  ticket = 0;
  handle: unknown;

  constructor(public spinMs: SpinMs) {}

  /**
   * Its place among other waits. One that was overdue from the start goes behind those already due,
   * so a loop that has fallen behind starves no other.
   */
  get rank(): number {
    return this.aheadMs < 0 ? this.deadline - this.aheadMs : this.deadline;
  }

  /** Sets the deadline, before the wait goes to a timeline. */
  ask(deadline: number, now: number): this {
    this.deadline = deadline;
    this.aheadMs = deadline - now;
    this.order = ++asked;
    return this;
  }

  /** The wait has left its timeline, and `fire` is next, with nothing but the spin in between. */
  prepare(): void {}

  /**
   * The deadline has come. `blocked` says that any delay came from other work on the thread rather
   * than from the OS. Returns true if the wait's work is over, and false if it goes on in microtasks.
   */
  abstract fire(time: number, spunMs: number, blocked: boolean): boolean;

  /** The timeline has jumped with this wait on it. The wait may remove itself and be added again. */
  jumped(): void {}
}

export interface Timeline {
  /** How often `now()` has jumped, on this timeline or any below it. */
  readonly jumps: number;
  now(): number;
  /** Fires `wait` on a later turn of the event loop. It changes nothing if it throws. */
  add(wait: Wait): void;
  /** Does nothing to a wait that has already left. */
  remove(wait: Wait): void;
  /** Sets `wait.keepsAlive`, whether or not the wait is on the timeline. */
  keepAlive(wait: Wait, on: boolean): void;
  /** Throws what `block` would on a thread that may not block, before anything has changed. */
  checkBlocking?(): void;
  /** Blocks the thread, then prepares and fires `wait`. */
  block(wait: Wait): void;
}
