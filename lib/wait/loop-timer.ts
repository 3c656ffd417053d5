import type { Backend } from './backend';
import { Decoy } from './decoy';
import { MarginEstimator } from './margin';

/** One idle pass of the event loop takes less than this, even with cold caches. */
const IDLE_TURN_MS = 0.25;

/** The one timer that wakes a thread's event loop, and what its wakes reveal about the OS. */
export class LoopTimer {
  readonly margin: MarginEstimator;
  readonly #backend: Backend;
  readonly #decoy: Decoy;
  #alive = false;
  /** The time that was asked for, or undefined when the timer is off. */
  #setFor: number | undefined;
  /** When the decoy before that time is due, until it has come. */
  #decoyAt: number | undefined;
  /** Whether that time was still ahead when it was asked for. */
  #sleeps = false;
  #busyWhenSet = 0;
  /** When the last sleep was meant to end, until the margin has heard how it went. */
  #unlearned: number | undefined;
  /** When the last sleep ended, unless work held it up. Lateness up to here is the OS's. */
  #oversleptUntil = -Infinity;

  constructor(backend: Backend, resolutionMs: number) {
    this.#backend = backend;
    this.#decoy = new Decoy(backend.suitsDecoys.async);
    this.margin = new MarginEstimator(resolutionMs, this.#decoy);
  }

  set(time: number, now: number, mayDecoy: boolean): void {
    this.#setFor = Math.max(time, now);
    this.#decoyAt = mayDecoy ? this.#decoy.plan(now, time) : undefined;
    this.#backend.wakeAt(this.#decoyAt ?? this.#setFor);
    this.#sleeps = time > now;
    this.#busyWhenSet = this.#backend.busyMs(now);
  }

  cancel(): void {
    this.#setFor = undefined;
    this.#backend.cancelWake();
  }

  keepAlive(on: boolean): void {
    if (on !== this.#alive) this.#backend.keepAlive(on);
    this.#alive = on;
  }

  /** Takes a wake that was meant for `deadline`. Returns false if it is not the one asked for. */
  accept(now: number, deadline: number): boolean {
    const setFor = this.#setFor;
    if (setFor === undefined) return false;
    const wasDecoy = this.#takeDecoy(now);
    // Setting the timer again does not withdraw a wake that is already on its way.
    if (now < setFor) {
      this.#backend.wakeAt(setFor);
      return false;
    }
    this.#setFor = undefined;
    if (!this.#sleeps) return true;
    const blocked = now > deadline && this.#wasBusyFor((now - setFor) / 2, now);
    this.#oversleptUntil = blocked ? -Infinity : now;
    this.#unlearned = blocked || wasDecoy ? undefined : setFor;
    return true;
  }

  /** Call this as the spin begins, so that the margin also covers the way there from the wake. */
  learn(now: number): void {
    if (this.#unlearned === undefined) return;
    this.margin.record(now - this.#unlearned, now);
    this.#decoy.recordWake(now - this.#unlearned);
    this.#unlearned = undefined;
  }

  /** Whether other work, more than the OS, has made `deadline` late by `now`. */
  wasBlocked(deadline: number, now: number): boolean {
    return this.#oversleptUntil - deadline < now - this.#oversleptUntil;
  }

  #takeDecoy(now: number): boolean {
    if (this.#decoyAt === undefined) return false;
    const overshootMs = now - this.#decoyAt;
    this.#decoyAt = undefined;
    const blocked = overshootMs > IDLE_TURN_MS && this.#wasBusyFor(overshootMs / 2, now);
    this.#decoy.recordDecoy(blocked ? 0 : overshootMs);
    return true;
  }

  #wasBusyFor(ms: number, now: number): boolean {
    return this.#backend.busyMs(now) - this.#busyWhenSet > Math.max(IDLE_TURN_MS, ms);
  }
}
