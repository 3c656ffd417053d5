// How a thread waits for its deadlines. These words are used throughout this folder:
//
// - A *wait* is a request to be called at a deadline. A loop is one wait that is asked for again
//   and again.
// - A *wake* is the call that we get from the event loop when our one timer has fired.
// - A *turn* is what we do with the thread after a wake: serve every wait that is due or nearly so,
//   and set the timer again.
// - Timers fire late, so the wake is planned a *margin* before the deadline, and the turn spins for
//   the rest. How late the timer fired is its *overshoot*.
// - In a program that has other work, the wake is planned earlier still, and the turn first sleeps
//   on the thread, so that no handler can start. That is the *hold*.
// - Many waits in quick succession are a *crowd*. They share wakes, and get no margin or hold.
// - A *decoy* is an extra wake, just after a frame, that calls nothing. On a busy machine it takes
//   the wait for a core that would otherwise have fallen on the next frame.
// - A *gap* is the time between one turn and the next. `betweenFrames` runs a *job* there, in
//   *steps*, and gives the event loop a turn after each *slice* of steps.

import type { Backend } from '../platform/backend-types';
import { host } from '../platform/host';
import { BlockingWaits } from './blocking-wait';
import { Crowd, SHORT_WAIT_MS, SPARSE_MS } from './crowd';
import { Hold } from './hold';
import { LONGEST_HOLD_MS } from './hold-estimate';
import { CoreContention } from './margin/core-contention';
import { Margin } from './margin/margin';
import type { SpinBudget } from './margin/spin-budget';
import { asked, type Gaps, type Timeline, type Wait } from './timeline';
import { WaitQueue } from './wait-queue';
import { WakeTimer } from './wake-timer';

/**
 * A turn ends after this long, not counting a hold, so that the event loop runs however many waits
 * are due.
 */
const TURN_MS = 2;

/** A thread's real time. It serves the async waits in turns: take, hold, spin, fire. */
export class Dispatcher implements Timeline, Gaps {
  readonly jumps = 0;
  readonly paused = false;
  readonly gaps: Gaps = this;
  readonly timeline: Timeline = this;
  readonly now: () => number;
  readonly checkBlocking: (() => void) | undefined;

  private readonly backend: Backend;
  private readonly budget: SpinBudget;
  private readonly queue = new WaitQueue();
  private readonly crowd = new Crowd();
  private readonly margin: Margin;
  private readonly hold: Hold;
  private readonly timer: WakeTimer;
  private readonly blocking: BlockingWaits;

  private inTurn = false;
  private turnEnds = NaN;
  private lastTurnEnded = -Infinity;
  /**
   * The `order` of the last wait that was asked for before this turn. Later ones wait for the next
   * turn.
   */
  private lastOrderOfTurn = 0;
  /** How many of this turn's waits could have shared a wake. */
  private sharers = 0;
  /** This turn's spin: for `'auto'` waits, and for those with a fixed `spinMs`. */
  private autoSpunMs = 0;
  private fixedSpunMs = 0;
  /** The spin since the last wait fired, which can span several turns. */
  private spunMs = 0;
  /** When the last hold ended. */
  private heldUntil = -Infinity;
  private onGap: (() => void) | undefined;

  constructor(backend: Backend, budget: SpinBudget) {
    const { resolutionMs } = backend.info();
    const cores = new CoreContention(backend.coreWaitMs);
    // Async and blocking sleeps are on different timers, so each kind has a margin of its own.
    const margin = new Margin(resolutionMs, budget, cores);
    const blockingMargin = new Margin(resolutionMs, budget, cores);
    const hold = new Hold(backend, budget, margin, blockingMargin);
    const parts = { backend, budget, margin, hold, crowd: this.crowd, queue: this.queue };
    this.backend = backend;
    this.budget = budget;
    this.margin = margin;
    this.hold = hold;
    this.timer = new WakeTimer(parts, resolutionMs, this.serve);
    this.blocking = new BlockingWaits(backend, blockingMargin, budget);
    this.now = backend.now;
    this.checkBlocking = backend.checkBlocking?.bind(backend);
  }

  get heldMs(): number {
    return this.hold.totalHeldMs;
  }

  /** Whether any wait has `spinMs: Infinity`. */
  get hasEndlessSpin(): boolean {
    return this.queue.fronts.fixedSpins.firstTime === -Infinity;
  }

  block<Draft>(wait: Wait<Draft>, due: number): Draft {
    return this.blocking.block(wait, due);
  }

  add(wait: Wait, due: number, askedAt: number, order = ++asked.count): void {
    const { spinMs } = wait;
    const { margin, hold, inTurn } = this;
    // Outside a turn, the margin may not have been brought up to date for a long time.
    if (!inTurn) margin.afterTurn(this.now(), NaN, 0, 0, false);
    // A short wait, or one with a fixed `spinMs`, gets its own wake, because a shared wake could
    // come too late for it.
    let ownWakeAt = NaN;
    if ((due > askedAt && due - askedAt < SHORT_WAIT_MS) || (spinMs !== 'auto' && spinMs > 0)) {
      ownWakeAt = due - (spinMs === 'auto' ? margin.ms : Math.min(spinMs, this.budget.mostMs));
      if (hold.ms > 0) ownWakeAt = Math.min(ownWakeAt, hold.startFor({ spinMs, due, askedAt }));
    }
    this.queue.add(wait, due, askedAt, order, ownWakeAt);
    if (inTurn) return;
    try {
      this.timer.set(this.now(), false);
    } catch (error) {
      this.remove(wait);
      throw error;
    }
  }

  remove(wait: Wait): void {
    if (wait.ticket === 0) return;
    this.queue.take(wait);
    if (!this.inTurn) this.timer.set(this.now(), false);
  }

  keepAlive(wait: Wait, on: boolean): void {
    this.queue.keepAlive(wait, on);
    if (wait.ticket !== 0 && !this.inTurn) this.timer.set(this.now(), false);
  }

  freeUntil(): number {
    return this.inTurn ? -Infinity : this.timer.neededBy();
  }

  onNextGap(callback: (() => void) | undefined): void {
    this.onGap = callback;
  }

  afterSteps(began: number, now: number): void {
    this.hold.addJobTime(now - began);
    this.timer.afterOwnWork(began, now);
  }

  /**
   * Fires waits in order, for as long as the next one belongs to this turn.
   *
   * If a wait resolves a promise, the user's frame runs only afterwards, in a microtask. It must
   * not be delayed by our setting the timer or serving the next wait, so we return and go on after
   * the microtasks. Running microtasks between waits is slow. So we skip it after a synchronous
   * frame if nothing else is due, or if wakes are being shared.
   */
  private readonly serve = (now: number, justWoke: boolean): void => {
    const { queue, margin, hold, backend } = this;
    if (justWoke) {
      this.inTurn = true;
      this.turnEnds = now + (hold.ms > 0 ? TURN_MS + LONGEST_HOLD_MS : TURN_MS);
      this.lastOrderOfTurn = asked.count;
    }
    let isOver = false;
    try {
      for (let served = 0; ; served++, justWoke = false) {
        const wait = queue.first;
        isOver =
          !wait ||
          wait.order > this.lastOrderOfTurn ||
          now > this.turnEnds ||
          (wait.due > now && !justWoke && !this.isNear(wait, now));
        if (!wait || isOver || (served > 0 && this.crowd.spacingMs === 0)) return;

        const { due } = wait;
        if (hold.ms > 0 && due > now) now = this.holdFor(wait, now);
        if (due > now) {
          // A spin that would outlast the turn is cut short, and goes on in the next.
          isOver = due > this.turnEnds;
          const spinMs = isOver ? TURN_MS / 2 : due - now;
          if (queue.fronts.fixedSpins.firstTime <= now) this.fixedSpunMs += spinMs;
          else this.autoSpunMs += spinMs;
          this.spunMs += spinMs;
          if (isOver) {
            const until = now + spinMs;
            now = backend.spinUntil(until);
            if (margin.clockStepMs > 0) this.countClockStep(now - until);
            return;
          }
        }

        if (!wait.ownWake) this.sharers += 1;
        if (this.crowd.spacingMs > 0) queue.preloader.beforeWait(now);
        queue.take(wait);
        // A late frame is blamed on other work if more of its lateness came after the sleep than in
        // it.
        const sleptUntil = Math.max(this.timer.oversleptUntil, this.heldUntil);
        const blocked = now >= due && sleptUntil - due < now - sleptUntil;
        const draft = wait.prepare?.();
        if (due > now) {
          now = backend.spinUntil(due);
          if (margin.clockStepMs > 0) this.countClockStep(now - due);
        }
        const { spunMs } = this;
        this.spunMs = 0;
        const ended = wait.fire(now, spunMs, blocked, draft);
        if (ended === undefined) return;
        now = ended;
      }
    } finally {
      if (isOver) this.endTurn(now);
      else host.afterMicrotasks(this.continueTurn);
    }
  };

  private readonly continueTurn = (): void => this.serve(this.now(), false);

  /**
   * Whether the next wait is so near that this turn should keep the thread for it, and not sleep
   * again.
   */
  private isNear(wait: Wait, now: number): boolean {
    const { due, spinMs } = wait;
    const { fixedSpins, shortWakes } = this.queue.fronts;
    if (due > this.turnEnds) return false;
    if (fixedSpins.firstTime <= now || shortWakes.firstTime <= now) return true;
    if (spinMs !== 'auto' || this.crowd.spacingMs > 0) return false;
    return due - this.margin.ms <= now || this.hold.startFor(wait) <= now;
  }

  /**
   * If a hold has begun, sleeps until it is time to spin for `wait`. The hold may be that of a
   * later wait. It ends for this one all the same, so a hold never delays a wait that is due
   * sooner. Returns the time.
   */
  private holdFor(wait: Wait, now: number): number {
    const { hold } = this;
    const { learned, fixedSpins } = this.queue.fronts;
    const hasBegun = Math.min(hold.startFor(wait), hold.startFor(learned.first ?? wait)) <= now;
    if (!hasBegun) return now;
    this.heldUntil = hold.sleep(now, wait.due, fixedSpins.firstTime);
    return this.heldUntil;
  }

  /**
   * A spin on a coarse clock lasts until the clock's next step, which can be far longer than was
   * planned. This counts the extra time as spin.
   */
  private countClockStep(overMs: number): void {
    const ms = Math.min(overMs, this.margin.clockStepMs);
    this.autoSpunMs += ms;
    this.spunMs += ms;
  }

  private endTurn(now: number): void {
    const { crowd, timer, sharers } = this;
    if (sharers > 1 || crowd.spacingMs > 0 || now - this.lastTurnEnded < SPARSE_MS) {
      crowd.afterTurn(now, sharers);
    }
    this.margin.afterTurn(now, timer.overshootMs, this.autoSpunMs, this.fixedSpunMs);
    if (timer.watch.isOn) {
      const isOfUse = crowd.spacingMs === 0 && !timer.watch.isQuiet;
      this.hold.afterTurn(now, timer.delayMs, timer.wakes, isOfUse);
    }
    this.sharers = this.autoSpunMs = this.fixedSpunMs = 0;
    this.lastTurnEnded = now;
    this.inTurn = false;
    // A job asks for its slice before the timer is set, so that the work watch looks at the clock
    // after each slice. A turn that ends in the middle of a long spin is not the start of a gap.
    if (this.onGap && this.spunMs === 0) this.onGap();
    timer.set(now, true);
  }
}
