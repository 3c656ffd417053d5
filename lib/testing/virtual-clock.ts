import { checkBoolean, checkFunction, checkNumber, checkOptions } from '../base/check';
import { stateError } from '../base/errors';
import { host } from '../platform/host';
import { MAX_TIMEOUT_MS } from '../platform/host-types';
import type { Clock, WaitHandle, WaitOptions, WaitReport } from '../wait/clock';
import { DeadlineHeap, type HeapEntry } from '../wait/deadline-heap';
import { Settler, type Task } from './settler';
import { StandstillGuard } from './standstill-guard';

export interface RunOptions {
  /**
   * By default, virtual time stands still while a frame awaits a file or a real timer. With `true`
   * it does so whatever the frame awaits, such as a socket, and with `false` it never does.
   */
  settle?: boolean | undefined;
  /** How much real time it waits at one instant before it rejects. The default is 4000. */
  timeoutMs?: number | undefined;
}

interface VirtualWait extends HeapEntry {
  deadline: number;
  callback: (report?: WaitReport) => void;
  order: number;
  /** The task that asked for it, if that was during a run that waits for real work. */
  owner: Task | undefined;
}

/** Virtual time never oversleeps, so only simulated work can make a wait late. */
const REPORT: WaitReport = { spunMs: 0, blocked: true };
/** Lets `runFor(1000 / 60)` reach a deadline that was rounded the other way. */
const END_SLACK_MS = 1e-9;

/** A clock that moves only when told to, for testing timing logic without real time. */
export class VirtualClock implements Clock {
  readonly #waits = new DeadlineHeap<VirtualWait>();
  #now = 0;
  #latestOrder = 0;
  #running = false;
  #settler: Settler | undefined;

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

  schedule(
    deadline: number,
    callback: (report?: WaitReport) => void,
    _options?: WaitOptions,
  ): WaitHandle {
    checkNumber('deadline', deadline);
    checkFunction('callback', callback);
    const owner = this.#settler?.task;
    const wait = { deadline, callback, owner, order: ++this.#latestOrder, ticket: 0 };
    if (owner) owner.waits += 1;
    // As on the real clock, a wait that is already overdue goes behind those that are due.
    this.#waits.add(wait, Math.max(deadline, this.#now));
    return { cancel: () => this.#remove(wait), ref() {}, unref() {} };
  }

  /**
   * Lets `ms` pass, firing async waits in deadline order, those due at the very end included.
   * Simulated work can carry the time past the end.
   */
  async runFor(ms: number, options: RunOptions = {}): Promise<void> {
    const end = this.#now + checkNumber('ms', ms, 0);
    const { settle, timeoutMs = 4000 } = checkOptions(options, ['settle', 'timeoutMs']);
    if (settle !== undefined) checkBoolean('settle', settle);
    checkNumber('timeoutMs', timeoutMs, 1, MAX_TIMEOUT_MS);
    if (this.#running) throw stateError('runFor() is already running: await it first');
    if (settle !== false) this.#settler = new Settler(settle === true, timeoutMs);
    this.#running = true;
    try {
      await this.#runUntil(end + Math.max(END_SLACK_MS, end * Number.EPSILON * 4));
    } finally {
      this.#running = false;
      this.#settler?.close();
      this.#settler = undefined;
    }
    this.#now = Math.max(this.#now, end);
  }

  async #runUntil(end: number): Promise<void> {
    const settler = this.#settler;
    const guard = new StandstillGuard();
    for (;;) {
      await host.nextTurn();
      if (settler) await settler.settle();
      const wait = this.#waits.first;
      if (!wait || wait.deadline > end) return;
      this.#now = Math.max(this.#now, wait.deadline);
      guard.check(this.#now, wait.order, this.#latestOrder);
      this.#remove(wait);
      if (settler) settler.fire(wait.owner, () => wait.callback(REPORT));
      else wait.callback(REPORT);
    }
  }

  #remove(wait: VirtualWait): void {
    if (wait.ticket === 0) return;
    this.#waits.remove(wait);
    if (wait.owner) wait.owner.waits -= 1;
  }
}
