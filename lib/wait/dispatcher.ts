import type { SpinMs } from '../core/clock';
import { host } from '../host';
import type { Backend } from './backend';
import { LoopTimer } from './loop-timer';
import type { SpinPolicy } from './spin-policy';
import { latestOrder, type Wait } from './timeline';
import { WaitQueue } from './wait-queue';
import type { WakeModel } from './wake-model';
import { mayShare, WakeSharing } from './wake-sharing';

/** The event loop gets a turn at least this often, however long the spin or the backlog. */
const TURN_MS = 2;

/** Serves all of a thread's async waits from one timer, in turns: wake, spin, fire, set the timer. */
export class Dispatcher {
  private readonly backend: Backend;
  private readonly policy: SpinPolicy;
  private readonly model: WakeModel;
  private readonly timer: LoopTimer;
  private readonly queue = new WaitQueue();
  private readonly sharing = new WakeSharing();
  private keepingAlive = 0;
  /** The latest reading of the clock. */
  private now = 0;
  /** The spin since the last wait fired, which can span several turns. */
  private spunMs = 0;
  private restUntil = -Infinity;

  private inTurn = false;
  private turnEnds = 0;
  private lastOrderOfTurn = 0;
  private sharersInTurn = 0;

  constructor(backend: Backend, policy: SpinPolicy, model: WakeModel) {
    this.backend = backend;
    this.policy = policy;
    this.model = model;
    this.timer = new LoopTimer(backend);
    backend.onWake(this.beginTurn);
  }

  get hasEndlessSpin(): boolean {
    return this.queue.starts.firstTime === -Infinity;
  }

  add(wait: Wait): void {
    const { deadline } = wait;
    if (!this.inTurn) this.policy.update(this.model, deadline - wait.aheadMs);
    const start = mayShare(wait)
      ? undefined
      : deadline - this.policy.marginMs(wait.spinMs, this.model, deadline);
    this.queue.add(wait, start);
    if (wait.keepsAlive) this.keepingAlive += 1;
    if (this.inTurn) return;
    try {
      this.setTimer(this.backend.now());
    } catch (error) {
      this.remove(wait);
      throw error;
    }
  }

  remove(wait: Wait): void {
    if (!this.queue.remove(wait)) return;
    if (wait.keepsAlive) this.keepingAlive -= 1;
    if (!this.inTurn) this.setTimer(this.backend.now());
  }

  keepAlive(wait: Wait, on: boolean): void {
    if (wait.ticket !== 0) this.keepingAlive += Number(on) - Number(wait.keepsAlive);
    wait.keepsAlive = on;
    if (wait.ticket !== 0 && !this.inTurn) this.setTimer(this.backend.now());
  }

  private readonly beginTurn = (): void => {
    const wait = this.queue.first;
    if (!wait) return;
    const now = this.backend.now();
    const sleptUntil = this.timer.accept(now, wait.deadline);
    if (sleptUntil === undefined) return;
    this.inTurn = true;
    this.now = now;
    this.turnEnds = now + TURN_MS;
    this.lastOrderOfTurn = latestOrder();
    this.sharersInTurn = 0;
    if (wait.deadline <= this.turnEnds) {
      this.serve(wait, sleptUntil);
    } else {
      this.spin(this.spinMsInForce(), now + TURN_MS / 2, sleptUntil);
      this.endTurn();
    }
  };

  /**
   * A frame that arrives by promise has not run when its wait has fired, and must not sit behind
   * the timer call or the next wait. So the turn goes on after the microtasks. That costs as much
   * as several frames, so a frame that is over skips it if it is the last, or one of a crowd.
   */
  private serve(first: Wait, sleptUntil: number): void {
    let wait: Wait | undefined = first;
    try {
      for (; this.release(wait, sleptUntil); sleptUntil = Infinity) {
        wait = this.next();
        if (!wait || this.sharing.gapMs === 0) break;
      }
    } finally {
      if (wait) host.afterMicrotasks(this.continueTurn);
      else this.endTurn();
    }
  }

  private readonly continueTurn = (): void => {
    const wait = this.next();
    if (wait) this.serve(wait, Infinity);
    else this.endTurn();
  };

  /** Returns whether the wait's work is over. */
  private release(wait: Wait, sleptUntil: number): boolean {
    const { deadline } = wait;
    const overslept = this.timer.oversleptUntil;
    const blocked = this.now >= deadline && overslept - deadline < this.now - overslept;
    if (!wait.handle) this.sharersInTurn += 1;
    if (wait.keepsAlive) this.keepingAlive -= 1;
    // The budget to charge is known only while the wait is still queued.
    const spinMs = this.spinMsInForce();
    this.queue.remove(wait);
    wait.prepare();
    if (this.now < deadline || sleptUntil < Infinity) this.spin(spinMs, deadline, sleptUntil);
    const spunMs = this.spunMs;
    this.spunMs = 0;
    return wait.fire(this.now, spunMs, blocked);
  }

  /** A spin is charged to the learned margin's budget, unless some wait has asked for it by number. */
  private spinMsInForce(): SpinMs {
    const { first, firstTime } = this.queue.starts;
    return first && firstTime <= this.now ? first.wait.spinMs : 'auto';
  }

  /** The sleep is judged only here, so that the margin also covers the way from the wake. */
  private spin(spinMs: SpinMs, until: number, sleptUntil: number): void {
    const backend = this.backend;
    const now = backend.now();
    this.now = now;
    if (now >= sleptUntil) this.model.slept(now - sleptUntil);
    if (now >= until) return;
    this.spunMs += until - now;
    this.model.spun(until - now);
    this.policy.charge(spinMs, until - now, until);
    backend.spinUntil(until);
    this.now = backend.now();
  }

  /** The next wait, if this turn should serve it too. */
  private next(): Wait | undefined {
    const wait = this.queue.first;
    if (!wait || wait.order > this.lastOrderOfTurn) return undefined;
    const now = this.backend.now();
    this.now = now;
    if (Math.max(now, wait.deadline) > this.turnEnds) return undefined;
    return wait.deadline <= now || this.wakeTime(now) <= now ? wait : undefined;
  }

  private endTurn(): void {
    const now = this.backend.now();
    this.inTurn = false;
    this.sharing.turnEnded(now, this.sharersInTurn);
    this.model.update(now);
    this.policy.update(this.model, now);
    this.restUntil = this.policy.restUntil(now);
    this.setTimer(now, this.queue.first);
  }

  /** `next` is given after a turn, which is when the thread may need a decoy. */
  private setTimer(now: number, next?: Wait): void {
    this.now = now;
    const time = Math.max(this.wakeTime(this.sharing.lastTurnEnded), this.restUntil);
    this.timer.set(
      time,
      now,
      this.keepingAlive > 0,
      this.policy.decoyTime(next?.spinMs, now, time),
    );
  }

  /** The earliest time at which any wait needs the thread, which was last at work at `since`. */
  private wakeTime(since: number): number {
    const { learned, others, starts } = this.queue;
    let time = starts.firstTime;
    if (others.first) time = Math.min(time, this.sharing.wakeTime(others.first.deadline, 0, since));
    if (!learned.first) return time;
    const { deadline } = learned.first;
    const marginMs = this.policy.marginMs('auto', this.model, deadline);
    return Math.min(time, this.sharing.wakeTime(deadline, marginMs, since));
  }
}
