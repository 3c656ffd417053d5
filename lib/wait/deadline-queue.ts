import type { SpinMs, WaitHandle, WaitReport } from '../core/clock';
import { DeadlineHeap, type HeapEntry } from '../core/deadline-heap';
import type { Backend } from './backend';
import { MarginEstimator } from './margin';
import type { SpinPolicy } from './spin-policy';

/** The event loop gets a turn at least this often, however long the spin or the backlog. */
const TURN_MS = 2;
/** One idle pass of the event loop takes less than this, even with cold caches. */
const IDLE_TURN_MS = 0.25;

const settled = Promise.resolve();

class Wait implements HeapEntry, WaitHandle, WaitReport {
  order = 0;
  index = -1;
  keepsAlive = true;
  spunMs = 0;
  blocked = false;

  constructor(
    readonly queue: DeadlineQueue,
    readonly deadline: number,
    readonly callback: (report: WaitReport) => void,
    readonly spinMs: SpinMs,
  ) {}

  cancel(): void {
    this.queue.cancel(this);
  }

  ref(): void {
    this.queue.setKeepsAlive(this, true);
  }

  unref(): void {
    this.queue.setKeepsAlive(this, false);
  }
}

/** All of a thread's async waits, behind one timer that is set for the earliest. */
export class DeadlineQueue {
  readonly #backend: Backend;
  readonly #policy: SpinPolicy;
  readonly #margin: MarginEstimator;
  readonly #waits = new DeadlineHeap<Wait>();
  #keepingAlive = 0;
  #alive = false;

  /** The wait that the timer is set for, the time that was asked, and what was known then. */
  #armedFor: Wait | undefined;
  #armedAt = 0;
  #sleeps = false;
  #busyWhenArmed = 0;

  /** A turn serves only the waits that were queued before it began: those below this order. */
  #turnOrder = 0;
  #turnBegan = 0;
  #inTurn = false;
  /** When the last sleep ended, unless work held it up. Lateness up to here is the OS's. */
  #oversleptUntil = -Infinity;

  constructor(backend: Backend, policy: SpinPolicy, resolutionMs: number) {
    this.#backend = backend;
    this.#policy = policy;
    this.#margin = new MarginEstimator(resolutionMs);
    backend.onWake(() => this.#beginTurn());
  }

  get hasEndlessSpin(): boolean {
    return this.#waits.some((wait) => wait.spinMs === Infinity);
  }

  add(deadline: number, callback: (report: WaitReport) => void, spinMs: SpinMs): WaitHandle {
    const wait = new Wait(this, deadline, callback, spinMs);
    this.#waits.add(wait);
    this.#keepingAlive += 1;
    try {
      this.#arm();
    } catch (error) {
      this.cancel(wait);
      throw error;
    }
    return wait;
  }

  cancel(wait: Wait): void {
    if (this.#remove(wait)) this.#arm();
  }

  setKeepsAlive(wait: Wait, on: boolean): void {
    if (wait.index < 0 || wait.keepsAlive === on) return;
    wait.keepsAlive = on;
    this.#keepingAlive += on ? 1 : -1;
    this.#arm();
  }

  #remove(wait: Wait): boolean {
    if (!this.#waits.remove(wait)) return false;
    if (wait.keepsAlive) this.#keepingAlive -= 1;
    return true;
  }

  #wakeTime(wait: Wait, now: number): number {
    return wait.deadline - this.#policy.marginMs(wait.spinMs, this.#margin, wait.deadline, now);
  }

  /** Points the timer at the earliest wait. A turn does that once, as it ends. */
  #arm(): void {
    if (this.#inTurn) return;
    const backend = this.#backend;
    const first = this.#waits.first;
    if (!first) {
      backend.cancelWake();
    } else if (first !== this.#armedFor) {
      const now = backend.now();
      this.#armedAt = Math.max(now, this.#wakeTime(first, now));
      this.#sleeps = this.#armedAt > now;
      backend.wakeAt(this.#armedAt);
      this.#busyWhenArmed = backend.busyMs();
    }
    this.#armedFor = first;
    if (this.#alive !== this.#keepingAlive > 0) {
      this.#alive = !this.#alive;
      backend.keepAlive(this.#alive);
    }
  }

  #beginTurn(): void {
    const wait = this.#armedFor;
    if (!wait || this.#inTurn) return;
    const now = this.#backend.now();
    // Setting the timer again does not withdraw a wake that is already on its way.
    if (now < this.#armedAt) {
      this.#backend.wakeAt(this.#armedAt);
      return;
    }
    const overshootMs = now - this.#armedAt;
    const blocked = now > wait.deadline && this.#wasBusyFor(overshootMs);
    if (this.#sleeps && !blocked) this.#margin.record(overshootMs, now);
    if (this.#sleeps) this.#oversleptUntil = blocked ? -Infinity : now;

    this.#armedFor = undefined;
    this.#inTurn = true;
    this.#turnOrder = this.#waits.nextOrder;
    this.#turnBegan = now;
    this.#serve(wait, now);
  }

  #wasBusyFor(overshootMs: number): boolean {
    const busyMs = this.#backend.busyMs() - this.#busyWhenArmed;
    return busyMs > Math.max(IDLE_TURN_MS, overshootMs / 2);
  }

  /** Does all the bookkeeping first, so that nothing stands between the spin and the callback. */
  #serve(wait: Wait, now: number): void {
    const whole = wait.deadline - now <= TURN_MS;
    const until = whole ? wait.deadline : now + TURN_MS / 2;
    if (whole) this.#remove(wait);
    if (now >= until) {
      wait.blocked = this.#oversleptUntil - wait.deadline < now - this.#oversleptUntil;
    } else {
      wait.spunMs += until - now;
      this.#policy.charge(wait.spinMs, now, until);
      this.#backend.spinUntil(until);
    }
    try {
      if (whole) wait.callback(wait);
      else this.#turnOrder = 0;
    } finally {
      // The next wait is served only once the microtasks of this one have run, or a frame that
      // arrives by promise would sit behind the next spin. A tick queued by a microtask does that.
      settled.then(this.#afterMicrotasks);
    }
  }

  readonly #afterMicrotasks = (): void => process.nextTick(this.#continueTurn);

  readonly #continueTurn = (): void => {
    const next = this.#waits.first;
    if (next && next.order < this.#turnOrder) {
      const now = this.#backend.now();
      if (now - this.#turnBegan < TURN_MS && now >= this.#wakeTime(next, now)) {
        this.#serve(next, now);
        return;
      }
    }
    this.#inTurn = false;
    this.#arm();
  };
}
