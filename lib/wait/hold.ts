// Nothing can interrupt a running handler, so a frame that falls due during one is late. The hold
// prevents that: we take the thread a little before the deadline, and sleep on it, so that no other
// handler can start.

import type { Backend } from '../platform/backend-types';
import { estimateHold, LONGEST_HOLD_MS } from './hold-estimate';
import type { Margin } from './margin/margin';
import type { SpinBudget } from './margin/spin-budget';
import type { Wait } from './timeline';

/** A delay is remembered for this long, which bounds how long any past can bring a hold. */
const MEMORY_MS = 4500;
const MOST_DELAYS = 512;
const REVIEW_EVERY_MS = 100;
/** A hold is at most this share of its wait, and all holds together this share of the time. */
const MOST_SHARE = 0.25;
/**
 * Holds may take this share of the thread's spare time. The messages that pile up during a hold are
 * worked off in what is left of it, so on a busy thread a longer hold costs them dearly.
 */
const SHARE_OF_SPARE = 1 / 3;
/** On a thread with little to spare, holds may still take this share of all its time. */
const LEAST_SHARE = 0.06;
/** How much unused time is kept for later, so that waits which come in a bunch can all be held for. */
const MOST_SAVED_MS = 3 * LONGEST_HOLD_MS;
/** A shorter sleep would cost more CPU than spinning through it. */
const LEAST_SLEEP_MS = 0.05;

/** A wake that other work made late, with the thread's running totals at the time. */
interface Delay {
  ms: number;
  time: number;
  wakes: number;
  spareMs: number;
}

/** Learns how long a thread's hold should be, and sleeps through it. */
export class Hold {
  /** How long before a deadline the thread is taken, margin included. 0 while there is no hold. */
  ms = 0;
  /** The length of all holds so far. Only the hold assigns it. */
  totalHeldMs = 0;

  private readonly delays: Delay[] = [];
  /** The hold that the delays call for. `ms` is either this, or 0 while no hold is allowed. */
  private wantedMs = 0;
  /** When the latest delay will be forgotten. A wait that is due after that gets no hold. */
  private endsAt = -Infinity;
  /** Forgets old delays, and works out from the others how long the hold should be. */
  private reviewAt = -Infinity;
  /** The share of the time that holds may take, and what they have not used of it. */
  private share = MOST_SHARE;
  private savedMs = MOST_SAVED_MS;
  private savedAt = -Infinity;
  /** How late the last hold's sleep ended, until `sleepMargin` has been told. */
  private overshootMs = NaN;
  private totalJobMs = 0;

  /**
   * `margin` is that of the timer that wakes the event loop, and `sleepMargin` that of blocking
   * sleeps.
   */
  constructor(
    private readonly backend: Backend,
    private readonly budget: SpinBudget,
    private readonly margin: Margin,
    private readonly sleepMargin: Margin,
  ) {}

  /** When the hold for a wait begins, or Infinity if it has none. */
  startFor({ spinMs, due, askedAt }: Pick<Wait, 'spinMs' | 'due' | 'askedAt'>): number {
    const ms = Math.min(this.ms, MOST_SHARE * (due - askedAt));
    return spinMs === 'auto' && ms > this.margin.ms && due < this.endsAt ? due - ms : Infinity;
  }

  /** Blocks until it is time to spin for `due`, but no later than `until`. Returns the time. */
  sleep(now: number, due: number, until: number): number {
    const { backend, margin, sleepMargin } = this;
    this.totalHeldMs += due - now;
    this.savedMs -= due - now;
    // Until blocking sleeps have been measured, assume that they are no more exact than wakes.
    const marginMs = Math.max(sleepMargin.ms, sleepMargin.model.isMeasured ? 0 : margin.ms);
    const wakeTime = Math.min(due - marginMs, until);
    if (wakeTime - now < LEAST_SLEEP_MS) return now;
    backend.sleepUntil(wakeTime);
    const woke = backend.now();
    this.overshootMs = Math.max(0, woke - wakeTime);
    return woke;
  }

  /**
   * Sets the hold for the next wait. `delayMs` is how late other work made this turn's wake, and
   * `wakes` counts all of the thread's wakes so far. A hold is of no use in a crowd, or while there
   * is no other work. It is still remembered then, and so is back as soon as the work is.
   */
  afterTurn(now: number, delayMs: number, wakes: number, isOfUse: boolean): void {
    const { backend, budget, margin, sleepMargin } = this;
    if (!backend.canHold) return;
    if (delayMs > margin.ms) {
      this.delays.push({ ms: delayMs, time: now, wakes, spareMs: this.spareMs() });
      this.endsAt = now + MEMORY_MS;
    }
    if (now >= this.reviewAt) this.review(now, wakes);
    this.savedMs = Math.min(MOST_SAVED_MS, this.savedMs + (now - this.savedAt) * this.share);
    this.savedAt = now;

    // On a timer that ticks, much of a hold has to be spun. That must not use up the spin budget
    // that the margin needs.
    const starvesMargin = margin.ticks && budget.savedMs < 2 * margin.model.marginMs;
    const isAllowed = budget.chosenShare !== 0 && isOfUse && !starvesMargin;
    const isOn = isAllowed && this.savedMs >= this.wantedMs && this.wantedMs > margin.ms;
    this.ms = isOn ? this.wantedMs : 0;
    if (isOn) sleepMargin.afterTurn(now, this.overshootMs, 0, 0, false);
    this.overshootMs = NaN;
  }

  /** A job of `betweenFrames` takes only time that is left over, so that time counts as spare. */
  addJobTime(ms: number): void {
    this.totalJobMs += ms;
  }

  /** A running total of the time in which the program had no use for the thread. */
  private spareMs(): number {
    return this.backend.idle.idleTime + this.totalHeldMs + this.totalJobMs;
  }

  private review(now: number, wakes: number): void {
    const { delays } = this;
    this.reviewAt = now + REVIEW_EVERY_MS;
    const forgotten = delays.findLastIndex(({ time }) => time < now - MEMORY_MS) + 1;
    delays.splice(0, Math.max(forgotten, delays.length - MOST_DELAYS));
    const oldest = delays[0];
    this.wantedMs = 0;
    if (!oldest || oldest.time === now) return;
    const spanMs = now - oldest.time;
    const spareShare = (this.spareMs() - oldest.spareMs) / spanMs;
    this.share = Math.min(MOST_SHARE, Math.max(LEAST_SHARE, spareShare * SHARE_OF_SPARE));
    const delaysMs = delays.map(({ ms }) => ms);
    this.wantedMs = estimateHold(delaysMs, wakes - oldest.wakes + 1, this.share * spanMs);
  }
}
