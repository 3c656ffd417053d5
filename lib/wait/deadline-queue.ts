import type { SpinMs, WaitHandle, WaitOptions, WaitReport } from '../core/clock';
import { DeadlineHeap, type HeapEntry } from '../core/deadline-heap';
import type { Backend } from './backend';
import { LoopTimer } from './loop-timer';
import { allowsDecoy, type SpinPolicy } from './spin-policy';

/** The event loop gets a turn at least this often, however long the spin or the backlog. */
const TURN_MS = 2;

/**
 * A wake costs as much CPU as a dozen frames. So from this many waits, wakes keep a least distance
 * that grows with their number, and each serves all that fell due meanwhile, without spinning.
 */
const CROWD = 64;
const GAP_PER_WAIT_MS = 0.0015;
const LONGEST_GAP_MS = 1;
/** A gap could make a wait as short as this miss its slot, so such a wait turns batching off. */
const SHORT_WAIT_MS = 3 * LONGEST_GAP_MS;

const settled = Promise.resolve();

class Wait implements HeapEntry, WaitHandle, WaitReport {
  order = 0;
  queued = false;
  keepsAlive = true;
  spunMs = 0;
  blocked = false;

  constructor(
    readonly queue: DeadlineQueue,
    readonly deadline: number,
    readonly callback: (report: WaitReport) => void,
    readonly spinMs: SpinMs,
    readonly callerFinishes: boolean,
    /** It is short, or has a spin of the user's own choosing: it may not be held for a batch. */
    readonly urgent: boolean,
  ) {}

  finish(): void {
    this.queue.spin(this, this.deadline);
  }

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
  readonly #timer: LoopTimer;
  readonly #waits = new DeadlineHeap<Wait>();
  #keepingAlive = 0;
  #urgent = 0;
  /** The wait that the timer is set for. */
  #armedFor: Wait | undefined;
  #batching = false;

  /** A turn serves only the waits that were queued before it began: those below this order. */
  #turnOrder = 0;
  #turnBegan = 0;
  #turnEnded = 0;
  #inTurn = false;

  constructor(backend: Backend, policy: SpinPolicy, resolutionMs: number) {
    this.#backend = backend;
    this.#policy = policy;
    this.#timer = new LoopTimer(backend, resolutionMs);
    backend.onWake(() => this.#beginTurn());
  }

  get hasEndlessSpin(): boolean {
    return this.#waits.some((wait) => wait.spinMs === Infinity);
  }

  add(deadline: number, callback: (report: WaitReport) => void, options: WaitOptions): WaitHandle {
    const { spinMs = 'auto', callerFinishes = false } = options;
    const now = this.#inTurn ? this.#turnBegan : this.#backend.now();
    const aheadMs = deadline - now;
    const urgent = (aheadMs > 0 && aheadMs < SHORT_WAIT_MS) || (spinMs !== 'auto' && spinMs > 0);
    const wait = new Wait(this, deadline, callback, spinMs, callerFinishes, urgent);
    this.#waits.add(wait);
    if (urgent) this.#urgent += 1;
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
    if (!wait.queued || wait.keepsAlive === on) return;
    wait.keepsAlive = on;
    this.#keepingAlive += on ? 1 : -1;
    this.#arm();
  }

  /** Does all the bookkeeping first, so that nothing stands between the spin and the frame. */
  spin(wait: Wait, until: number): void {
    const now = this.#backend.now();
    this.#timer.learn(now);
    if (now >= until) {
      wait.blocked = this.#timer.wasBlocked(wait.deadline, now);
      return;
    }
    wait.spunMs += until - now;
    this.#policy.charge(wait.spinMs, now, until);
    this.#backend.spinUntil(until);
  }

  #remove(wait: Wait): boolean {
    if (!this.#waits.remove(wait)) return false;
    if (wait.keepsAlive) this.#keepingAlive -= 1;
    if (wait.urgent) this.#urgent -= 1;
    return true;
  }

  #wakeTime(wait: Wait, now: number): number {
    return (
      wait.deadline - this.#policy.marginMs(wait.spinMs, this.#timer.margin, wait.deadline, now)
    );
  }

  /** Points the timer at the earliest wait. A turn does that once, as it ends. */
  #arm(): void {
    if (this.#inTurn) return;
    const first = this.#waits.first;
    if (!first) this.#timer.cancel();
    else if (first !== this.#armedFor) this.#setTimer(first);
    this.#armedFor = first;
    this.#timer.keepAlive(this.#keepingAlive > 0);
  }

  #setTimer(wait: Wait): void {
    const now = this.#backend.now();
    const { size } = this.#waits;
    const gapMs = Math.min(LONGEST_GAP_MS, size * GAP_PER_WAIT_MS);
    const gapEnds = this.#turnEnded + gapMs;
    const wakeTime = this.#wakeTime(wait, now);
    this.#batching = size >= CROWD && this.#urgent === 0 && wakeTime < gapEnds + gapMs;
    const held = this.#batching && wait.deadline > this.#turnBegan;
    const time = held ? Math.max(gapEnds, wait.deadline) : wakeTime;
    this.#timer.set(time, now, allowsDecoy(wait.spinMs, time, wait.deadline));
  }

  #beginTurn(): void {
    const wait = this.#armedFor;
    const now = this.#backend.now();
    if (!wait || !this.#timer.accept(now, wait.deadline)) return;
    this.#armedFor = undefined;
    this.#inTurn = true;
    this.#turnOrder = this.#waits.nextOrder;
    this.#turnBegan = now;
    if (wait.deadline - now <= TURN_MS) this.#serve(wait);
    else this.#spinOneSlice(wait, now);
  }

  #spinOneSlice(wait: Wait, now: number): void {
    this.spin(wait, now + TURN_MS / 2);
    this.#endTurn();
  }

  /**
   * A frame that arrives by promise has not run when its callback returns, and must not sit behind
   * the timer call or the next spin. So the turn goes on from a tick queued by a microtask, which
   * runs after all the others. That is dear, and a lone or batched frame that is over skips it.
   */
  #serve(first: Wait): void {
    let wait: Wait | undefined = first;
    try {
      while (this.#release(wait)) {
        wait = this.#nextInTurn();
        if (!wait || !this.#batching) break;
      }
    } finally {
      if (wait) settled.then(this.#afterMicrotasks);
      else this.#endTurn();
    }
  }

  /** Returns whether the frame is over, which shows in that it has asked for its next. */
  #release(wait: Wait): boolean {
    const orderBefore = this.#waits.nextOrder;
    this.#remove(wait);
    if (!wait.callerFinishes) wait.finish();
    wait.callback(wait);
    return this.#waits.nextOrder > orderBefore;
  }

  /** The next wait, if this turn should serve it too. */
  #nextInTurn(): Wait | undefined {
    const next = this.#waits.first;
    if (!next || next.order >= this.#turnOrder) return undefined;
    const now = this.#backend.now();
    if (Math.max(now, next.deadline) - this.#turnBegan > TURN_MS) return undefined;
    if (now >= next.deadline) return next;
    return !this.#batching && now >= this.#wakeTime(next, now) ? next : undefined;
  }

  #endTurn(): void {
    this.#inTurn = false;
    this.#turnEnded = this.#backend.now();
    this.#arm();
  }

  readonly #afterMicrotasks = (): void => process.nextTick(this.#continueTurn);

  readonly #continueTurn = (): void => {
    const next = this.#nextInTurn();
    if (next) this.#serve(next);
    else this.#endTurn();
  };
}
