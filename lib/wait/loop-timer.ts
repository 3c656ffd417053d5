import type { Backend } from './backend';

/** One idle pass of the event loop takes less than this, even with cold caches. */
const IDLE_TURN_MS = 0.25;

/** The one timer that wakes a thread's event loop, and whose fault it was if it came late. */
export class LoopTimer {
  /** When the last sleep ended, unless work held it up. Lateness up to here is the OS's. */
  oversleptUntil = -Infinity;

  private readonly backend: Backend;
  private alive = false;
  /** The time that was asked for. Infinity while the timer is off. */
  private setFor = Infinity;
  /** The thread's running total of work as the sleep began. Undefined if the time had passed. */
  private busyWhenSet: number | undefined;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** A `time` of Infinity turns it off. A decoy is one more wake, which `accept` turns away. */
  set(time: number, now: number, keepAlive: boolean, decoyTime?: number): void {
    const backend = this.backend;
    if (time === Infinity) {
      backend.cancelWake();
    } else if (time !== this.setFor) {
      backend.wakeAt(decoyTime ?? Math.max(time, now));
      this.busyWhenSet = time > now ? backend.busyMs(now) : undefined;
    }
    this.setFor = time;
    if (keepAlive !== this.alive) backend.keepAlive(keepAlive);
    this.alive = keepAlive;
  }

  /**
   * Takes a wake. Returns undefined if it is not the one asked for. Otherwise returns when the
   * sleep was meant to end, or Infinity if this wake says nothing about the OS's timer.
   */
  accept(now: number, deadline: number): number | undefined {
    const setFor = this.setFor;
    if (now < setFor) {
      // It is a decoy, or a wake that was already on its way when the timer was set again.
      if (setFor < Infinity) this.backend.wakeAt(setFor);
      return undefined;
    }
    this.setFor = Infinity;
    if (this.busyWhenSet === undefined) return Infinity;
    const heldUp =
      now > deadline &&
      this.backend.busyMs(now) - this.busyWhenSet > Math.max(IDLE_TURN_MS, (now - setFor) / 2);
    this.oversleptUntil = heldUp ? -Infinity : now;
    return heldUp ? Infinity : setFor;
  }
}
