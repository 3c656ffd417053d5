import type { Backend } from '../platform/backend-types';
import type { Crowd } from './crowd';
import type { Hold } from './hold';
import { LONGEST_HOLD_MS } from './hold-estimate';
import { DECOY_NAP_MS, type Margin } from './margin/margin';
import type { SpinBudget } from './margin/spin-budget';
import type { WaitQueue } from './wait-queue';
import { WorkWatch } from './work-watch';

/** How long a thread that is awake takes to get from other work, through its event loop, to a turn. */
const WORK_TO_TURN_MS = 0.05;

/** The parts of a thread that the timer reads, to know when the thread is next needed. */
interface Parts {
  backend: Backend;
  budget: SpinBudget;
  margin: Margin;
  hold: Hold;
  crowd: Crowd;
  queue: WaitQueue;
}

/**
 * The one timer that wakes a thread's event loop for all of its async waits.
 *
 * It sleeps all the way to the margin at once. Nearing a deadline in several short sleeps would
 * cost a pass of the event loop for each, and the same CPU buys more precision when it is spent on
 * the margin.
 */
export class WakeTimer {
  /** How many sleeps have ended. */
  wakes = 0;
  // The next three say how the last sleep ended.
  /** How late the timer was. NaN if there was no time to sleep, or if other work hid that. */
  overshootMs = NaN;
  /** How late other work made the wake. It is 0 if the wait is of a kind that gets no hold. */
  delayMs = 0;
  /**
   * When the sleep ended, or -Infinity if other work delayed the wake. Lateness up to this time is
   * the fault of the OS.
   */
  oversleptUntil = -Infinity;
  readonly watch: Pick<WorkWatch, 'isOn' | 'isQuiet'>;

  private readonly parts: Parts;
  private readonly work: WorkWatch;
  private readonly serve: (now: number, justWoke: true) => void;
  /** The time that it is set for. Infinity while it is off. */
  private setFor = Infinity;
  private earlyWakes = 0;
  private alive = false;
  /** The thread's running total of work as the sleep began. NaN if there was no time to sleep. */
  private busyWhenSet = NaN;
  /**
   * The thread's idle total at a turn that came at the end of a batch. It is NaN from the next wake
   * or the end of the next batch.
   */
  private idleAtBatchTurn = NaN;

  constructor(parts: Parts, claimedTickMs: number, serve: (now: number, justWoke: true) => void) {
    this.parts = parts;
    this.serve = serve;
    this.watch = this.work = new WorkWatch(parts.backend, claimedTickMs, (now) => {
      const isDue = now >= this.setFor;
      this.idleAtBatchTurn = isDue ? parts.backend.idle.idleTime : NaN;
      if (isDue) this.onWake(now);
      return isDue;
    });
    parts.backend.onWake(this.onWake);
  }

  /** Sets it for the earliest time at which any wait needs the thread. */
  set(now: number, afterTurn: boolean): void {
    const { backend, budget, margin, hold, crowd, queue } = this.parts;
    const { learned, others, fixedSpins, shortWakes } = queue.fronts;
    const learnedDue = learned.first?.due ?? Infinity;
    let learnedTime = learnedDue - margin.ms;
    let otherTime = others.first?.due ?? Infinity;
    if (crowd.spacingMs > 0) {
      learnedTime = crowd.wakeTime(learnedDue, learnedTime);
      otherTime = crowd.wakeTime(otherTime, otherTime);
    } else if (hold.ms > 0 && learned.first) {
      learnedTime = Math.min(learnedTime, hold.startFor(learned.first));
    }
    const neededAt = Math.min(learnedTime, otherTime, fixedSpins.firstTime, shortWakes.firstTime);
    const time = Math.max(neededAt, budget.yieldCoreUntil);

    if (time === Infinity) {
      backend.cancelWake();
    } else if (time !== this.setFor) {
      if (afterTurn && time === learnedTime && time - now >= margin.decoyFromMs) {
        backend.wakeAt(time, now + DECOY_NAP_MS);
      } else {
        backend.wakeAt(Math.max(time, now));
      }
      this.earlyWakes = 0;
      this.busyWhenSet = time > now ? now - backend.idle.idleTime : NaN;
    }
    if (this.work.isOn && (afterTurn || time !== this.setFor)) {
      this.work.beginSleep(now, time, hold.ms > 0, !Number.isNaN(this.idleAtBatchTurn));
    }
    this.setFor = time;
    const alive = queue.keepingAlive > 0;
    if (alive !== this.alive) backend.keepAlive(alive);
    this.alive = alive;
  }

  /**
   * When a job must have given the thread back. That is later than the timer is set for: a thread
   * that stays awake cannot oversleep, and so needs no margin. It needs no hold either, provided
   * that the host lets us serve a due wait before the next batch of handlers.
   */
  neededBy(): number {
    const { backend, hold, crowd, queue } = this.parts;
    if ((hold.ms > 0 && !backend.afterBatch) || crowd.spacingMs > 0) return this.setFor;
    const due = queue.first?.due ?? Infinity;
    // A fixed spin keeps no more time clear than a hold could, or an endless one would leave none.
    const spinBegins = Math.max(queue.fronts.fixedSpins.firstTime, due - LONGEST_HOLD_MS);
    return Math.max(this.setFor, Math.min(due - WORK_TO_TURN_MS, spinBegins));
  }

  /** A job's steps ran from `began` until `now`, and so may have made the wake late. */
  afterOwnWork(began: number, now: number): void {
    const delayMs = now - Math.max(began, this.setFor);
    if (delayMs <= 0) return;
    this.oversleptUntil = -Infinity;
    this.work.addOwnDelay(delayMs);
  }

  /**
   * Handles a wake: finds out why it was late, if it was, and begins a turn. It is called by the
   * timer, or with the time by the work watch, if a batch of handlers has ended after the timer was
   * due.
   */
  private readonly onWake = (batchEnded?: number): void => {
    const { setFor, busyWhenSet, work } = this;
    const { backend, margin, queue } = this.parts;
    const now = batchEnded ?? backend.now();
    if (now < setFor && this.sleepsOn(now)) return;
    const followsBatchTurn = batchEnded === undefined && !Number.isNaN(this.idleAtBatchTurn);
    if (followsBatchTurn && this.waitsOnePass(now)) return;
    this.setFor = Infinity;
    this.overshootMs = NaN;
    this.delayMs = 0;
    if (!Number.isNaN(busyWhenSet)) {
      this.wakes += 1;
      this.oversleptUntil = now;
      this.overshootMs = now > setFor ? now - setFor : 0;
      if (work.isOn || now > queue.firstTime) {
        work.judge(
          now,
          this.overshootMs,
          busyWhenSet,
          batchEnded === undefined,
          margin.model.tickMs,
        );
        this.overshootMs = work.overshootMs;
        if (work.delayMs > 0 || Number.isNaN(work.overshootMs)) this.oversleptUntil = -Infinity;
        // Only an `'auto'` wait can have a hold, so no other should teach one.
        if (queue.first?.spinMs === 'auto') this.delayMs = work.delayMs;
      }
    }
    this.serve(now, true);
  };

  /**
   * Handles a wake that came too soon, and returns whether the thread goes back to sleep. Either
   * the timer ends early, or this wake was already on its way when the timer was set again.
   */
  private sleepsOn(now: number): boolean {
    const { backend, margin, queue } = this.parts;
    if (this.setFor === Infinity) return true;
    const maySpin = queue.first?.spinMs !== 0;
    const time = margin.afterEarlyWake(this.setFor, now, ++this.earlyWakes, maySpin);
    if (time > now) backend.wakeAt(time);
    return time > now;
  }

  /**
   * Every frame must follow a whole pass of the event loop. But between a turn at the end of one
   * batch and a wake within the next, the immediates have not run, so such a wake is asked for again.
   * A loop that has idled meanwhile had no immediate to run. Returns whether the wake was put off.
   */
  private waitsOnePass(now: number): boolean {
    const { backend } = this.parts;
    const isTooSoon =
      backend.wakesInBatch === true && backend.idle.idleTime === this.idleAtBatchTurn;
    this.idleAtBatchTurn = NaN;
    if (isTooSoon) backend.wakeAt(now);
    return isTooSoon;
  }
}
