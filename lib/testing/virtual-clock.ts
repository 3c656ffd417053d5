import { checkFunction, checkNumber } from '../core/check';
import type { Clock, WaitHandle, WaitOptions, WaitReport } from '../core/clock';
import { DeadlineHeap, type HeapEntry } from '../core/deadline-heap';
import { stateError } from '../core/errors';
import { host } from '../host';

interface Wait extends HeapEntry {
  deadline: number;
  callback: (report?: WaitReport) => void;
}

/** Virtual time never oversleeps, so only simulated work can make a wait late. */
const REPORT: WaitReport = { spunMs: 0, blocked: true };
/** Lets `runFor(1000 / 60)` reach a deadline that was rounded the other way. */
const ROUNDING_MS = 1e-9;
const MAX_WAITS_PER_INSTANT = 100_000;

/** A clock that moves only when told to, for testing timing logic without real time. */
export class VirtualClock implements Clock {
  readonly #waits = new DeadlineHeap<Wait>();
  #now = 0;
  #running = false;

  /** The number of async waits that have not fired. */
  get pending(): number {
    return this.#waits.size;
  }

  get [Symbol.toStringTag](): string {
    return 'VirtualClock';
  }

  now(): number {
    return this.#now;
  }

  /** Simulates work: time passes, and no wait fires. */
  advance(ms: number): void {
    this.#now += checkNumber('ms', ms, 0);
  }

  sleepUntilSync(deadline: number, _options?: WaitOptions): void {
    this.#now = Math.max(this.#now, checkNumber('deadline', deadline));
  }

  schedule(deadline: number, callback: Wait['callback'], _options?: WaitOptions): WaitHandle {
    checkNumber('deadline', deadline);
    const wait = { deadline, callback: checkFunction('callback', callback), ticket: 0 };
    // As on the real clock, a wait that is already overdue goes behind those that are due.
    this.#waits.add(wait, Math.max(deadline, this.#now));
    return { cancel: () => void this.#waits.remove(wait), ref() {}, unref() {} };
  }

  /**
   * Lets `ms` pass, firing async waits in deadline order, those due at the very end included.
   * Simulated work can carry the time past the end.
   */
  async runFor(ms: number): Promise<void> {
    const end = this.#now + checkNumber('ms', ms, 0);
    if (this.#running) throw stateError('runFor() is already running: await it first');
    this.#running = true;
    try {
      await this.#runUntil(end + Math.max(ROUNDING_MS, end * Number.EPSILON * 4));
    } finally {
      this.#running = false;
    }
    this.#now = Math.max(this.#now, end);
  }

  async #runUntil(end: number): Promise<void> {
    let instant = -1;
    let firedAtInstant = 0;
    for (;;) {
      await host.nextTurn();
      const wait = this.#waits.first;
      if (!wait || wait.deadline > end) return;
      this.#now = Math.max(this.#now, wait.deadline);
      firedAtInstant = this.#now === instant ? firedAtInstant + 1 : 0;
      instant = this.#now;
      if (firedAtInstant > MAX_WAITS_PER_INSTANT) {
        throw stateError('Virtual time stands still: an uncapped loop must call advance()');
      }
      this.#waits.remove(wait);
      wait.callback(REPORT);
    }
  }
}
