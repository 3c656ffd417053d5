import { host } from '../host';
import type { Backend } from './backend';
import { block } from './blocking-wait';
import {
  CROWD_MEMORY_MS,
  gapFor,
  LEAST_CROWD,
  preload,
  SHORT_WAIT_MS,
  sharedWakeTime,
} from './crowd';
import { DeadlineHeap } from './deadline-heap';
import { DECOY_NAP_MS, Margin } from './margin';
import type { SpinLimits } from './spin-limits';
import { asked, type OwnWake, type Timeline, type Wait } from './timeline';

/** The event loop gets a turn at least this often, however long the spin or the backlog. */
const TURN_MS = 2;
/** One idle pass of the event loop takes less than this, even with cold caches. */
const IDLE_TURN_MS = 0.25;

/** A thread's real time. It serves all async waits from one timer: wake, spin, fire, set the timer. */
export class Dispatcher implements Timeline {
  readonly jumps = 0;
  readonly paused = false;
  readonly now: () => number;
  readonly checkBlocking: (() => void) | undefined;

  private readonly backend: Backend;
  /** The two kinds of wait sleep on different timers, so each has a margin of its own. */
  private readonly margin: Margin;
  private readonly blockingMargin: Margin;

  /** The waits that take the learned margin, whatever it is when their time comes, and the rest. */
  private readonly learned = new DeadlineHeap<Wait>();
  private readonly others = new DeadlineHeap<Wait>();
  private readonly ownWakes = new DeadlineHeap<OwnWake>();
  private keepingAlive = 0;

  /** The time that the timer was set for. Infinity while it is off. */
  private setFor = Infinity;
  private earlyWakes = 0;
  private alive = false;
  /** The thread's running total of work as the sleep began. NaN if there was no time to sleep. */
  private busyWhenSet = NaN;
  /** When the last sleep ended, unless work held it up. Lateness up to here is the OS's. */
  private oversleptUntil = -Infinity;

  private inTurn = false;
  private turnEnds = NaN;
  private lastOrderOfTurn = 0;
  /** The spin since the last wait fired, which can span several turns. */
  private spunMs = 0;

  private crowd = 0;
  private sharersInTurn = 0;
  private lastTurnEnded = -Infinity;
  /** 0 while there is no crowd. */
  private gapMs = 0;
  private preloaded = 0;

  constructor(backend: Backend, limits: SpinLimits) {
    const { resolutionMs } = backend.info();
    this.backend = backend;
    this.now = backend.now;
    this.checkBlocking = backend.checkBlocking?.bind(backend);
    this.margin = new Margin(resolutionMs, limits);
    this.blockingMargin = new Margin(resolutionMs, limits);
    backend.onWake(this.beginTurn);
  }

  get hasEndlessSpin(): boolean {
    return this.ownWakes.firstTime === -Infinity;
  }

  block<Draft>(wait: Wait<Draft>, due: number): Draft {
    return block(wait, due, this.backend, this.blockingMargin);
  }

  add(wait: Wait, due: number, askedAt: number, order = ++asked.count): void {
    const { spinMs } = wait;
    const { margin, inTurn } = this;
    if (!inTurn) margin.update(this.now(), false);
    wait.due = due;
    wait.order = order;
    // A spin of the user's choosing is a promise, so such a wait shares no wake either.
    const isShort = due > askedAt && due - askedAt < SHORT_WAIT_MS;
    if (isShort || (spinMs !== 'auto' && spinMs > 0)) {
      const marginMs = spinMs === 'auto' ? margin.ms : Math.min(spinMs, margin.mostMs);
      wait.ownWake = { ticket: 0, spinMs };
      this.ownWakes.add(wait.ownWake, due - marginMs);
    }
    const heap = spinMs === 'auto' && !isShort ? this.learned : this.others;
    heap.add(wait, Math.max(due, askedAt));
    if (wait.keepsAlive) this.keepingAlive += 1;
    if (inTurn) return;
    try {
      this.setTimer(this.now(), false);
    } catch (error) {
      this.remove(wait);
      throw error;
    }
  }

  remove(wait: Wait): void {
    if (wait.ticket === 0) return;
    (wait.spinMs === 'auto' && !wait.ownWake ? this.learned : this.others).remove(wait);
    if (wait.ownWake) this.ownWakes.remove(wait.ownWake);
    wait.ownWake = undefined;
    if (wait.keepsAlive) this.keepingAlive -= 1;
    if (!this.inTurn) this.setTimer(this.now(), false);
  }

  keepAlive(wait: Wait, on: boolean): void {
    if (wait.ticket !== 0) this.keepingAlive += Number(on) - Number(wait.keepsAlive);
    wait.keepsAlive = on;
    if (wait.ticket !== 0 && !this.inTurn) this.setTimer(this.now(), false);
  }

  /** Takes a wake, and judges the sleep that it ends. */
  private readonly beginTurn = (): void => {
    const { backend, setFor, busyWhenSet } = this;
    const now = backend.now();
    if (now < setFor && this.sleepsOn(now)) return;
    if (!Number.isNaN(busyWhenSet)) {
      const heldUp =
        now > Math.min(this.learned.firstTime, this.others.firstTime) &&
        now - backend.idle.idleTime - busyWhenSet > Math.max(IDLE_TURN_MS, (now - setFor) / 2);
      this.oversleptUntil = heldUp ? -Infinity : now;
      if (!heldUp) this.margin.overshootMs = now > setFor ? now - setFor : 0;
    }
    this.setFor = Infinity;
    this.inTurn = true;
    this.turnEnds = now + TURN_MS;
    this.lastOrderOfTurn = asked.count;
    this.serve(now, true);
  };

  /** The timer ends early, or this wake was already on its way when the timer was set again. */
  private sleepsOn(now: number): boolean {
    const { setFor, learned, others } = this;
    if (setFor === Infinity) return true;
    const maySpin = learned.firstTime < others.firstTime || others.first?.spinMs !== 0;
    const time = this.margin.afterEarlyWake(setFor, now, ++this.earlyWakes, maySpin);
    if (time > now) this.backend.wakeAt(time);
    return time > now;
  }

  /**
   * Fires waits in order, for as long as the next belongs to this turn.
   *
   * A frame that arrives by promise has not run when its wait has fired, and must not sit behind
   * the timer call or the next wait. So the turn goes on after the microtasks. That costs as much
   * as several frames, so a frame that is over skips it if it is the last, or one of a crowd.
   */
  private serve(now: number, justWoke: boolean): void {
    const { learned, others, ownWakes, margin } = this;
    let isOver = false;
    try {
      for (let served = 0; ; served++, justWoke = false) {
        const leadMs = others.size > 0 ? learned.firstTime - others.firstTime : -1;
        const isOther = leadMs > 0 || (leadMs === 0 && this.otherWasAskedFirst());
        const wait = isOther ? others.first : learned.first;
        isOver =
          !wait ||
          wait.order > this.lastOrderOfTurn ||
          now > this.turnEnds ||
          (wait.due > now && !justWoke && !this.mustSpinFor(wait, now));
        if (!wait || isOver || (served > 0 && this.gapMs === 0)) return;

        const { due } = wait;
        if (due > now) {
          // A spin that would outlast the turn is cut short, and goes on in the next.
          isOver = due > this.turnEnds;
          const spinMs = isOver ? TURN_MS / 2 : due - now;
          const isFixed = ownWakes.firstTime <= now && ownWakes.first?.spinMs !== 'auto';
          if (isFixed) margin.fixedSpunMs += spinMs;
          else margin.spunMs += spinMs;
          this.spunMs += spinMs;
          if (isOver) {
            const until = now + spinMs;
            now = this.backend.spinUntil(until);
            if (margin.stepMs > 0) this.countStep(now - until);
            return;
          }
        }

        if (this.gapMs > 0 && --this.preloaded <= 0) this.preloaded = preload(learned, now);
        if (!wait.ownWake) this.sharersInTurn += 1;
        if (isOther) {
          this.remove(wait);
        } else {
          learned.remove(wait);
          if (wait.keepsAlive) this.keepingAlive -= 1;
        }
        const { oversleptUntil } = this;
        const blocked = now >= due && oversleptUntil - due < now - oversleptUntil;
        const draft = wait.prepare?.();
        if (due > now) {
          now = this.backend.spinUntil(due);
          if (margin.stepMs > 0) this.countStep(now - due);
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
  }

  /** On a coarse clock, a spin lasts until the next step, however short it was meant to be. */
  private countStep(overMs: number): void {
    const ms = Math.min(overMs, this.margin.stepMs);
    this.margin.spunMs += ms;
    this.spunMs += ms;
  }

  private readonly continueTurn = (): void => this.serve(this.now(), false);

  private otherWasAskedFirst(): boolean {
    return (this.others.first as Wait).order < (this.learned.first as Wait).order;
  }

  /** Whether a turn that has served one wait goes on to spin for the next. */
  private mustSpinFor({ due, spinMs }: Wait, now: number): boolean {
    if (due > this.turnEnds) return false;
    if (this.ownWakes.firstTime <= now) return true;
    return spinMs === 'auto' && this.gapMs === 0 && due - this.margin.ms <= now;
  }

  private endTurn(now: number): void {
    const kept = CROWD_MEMORY_MS / (CROWD_MEMORY_MS + now - this.lastTurnEnded);
    this.crowd = this.crowd * kept + this.sharersInTurn;
    this.gapMs = this.crowd < LEAST_CROWD ? 0 : gapFor(this.crowd);
    this.sharersInTurn = 0;
    this.lastTurnEnded = now;
    this.inTurn = false;
    this.margin.update(now, true);
    this.setTimer(now, true);
  }

  /** Sets it for the earliest time at which any wait needs the thread. */
  private setTimer(now: number, afterTurn: boolean): void {
    const { backend, margin, gapMs, lastTurnEnded } = this;
    const learnedDue = this.learned.first?.due ?? Infinity;
    let learnedTime = learnedDue - margin.ms;
    let otherTime = this.others.first?.due ?? Infinity;
    if (gapMs > 0) {
      learnedTime = sharedWakeTime(learnedDue, learnedTime, lastTurnEnded, gapMs);
      otherTime = sharedWakeTime(otherTime, otherTime, lastTurnEnded, gapMs);
    }
    const neededAt = Math.min(learnedTime, otherTime, this.ownWakes.firstTime);
    const time = Math.max(neededAt, margin.restUntil);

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
    this.setFor = time;
    const alive = this.keepingAlive > 0;
    if (alive !== this.alive) backend.keepAlive(alive);
    this.alive = alive;
  }
}
