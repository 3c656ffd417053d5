import { checkNumber } from '../base/check';
import type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from '../wait/clock';
import { blockOn, registerTimeline, scheduleOn, timelineOf } from '../wait/clock-bridge';
import { resolveClock } from '../wait/real-clock';
import { DerivedTimeline } from './derived-timeline';
import { TimeMap } from './time-map';

/** A clock that runs on another clock, its base. A subclass decides how the two times relate. */
export abstract class DerivedClock implements Clock {
  readonly #timeline: DerivedTimeline;
  readonly #base: Clock;

  /** It starts out showing its base's time. */
  constructor(base: Clock | undefined) {
    this.#base = resolveClock(base);
    this.#timeline = new DerivedTimeline(timelineOf(this.#base), new TimeMap(0, 0, 1));
    registerTimeline(this, this.#timeline);
  }

  /** @internal It is a getter and not a field, so that logs and JSON of the clock leave it out. */
  protected get timeline(): DerivedTimeline {
    return this.#timeline;
  }

  now(): number {
    return this.#timeline.now();
  }

  /**
   * Converts a time on this clock to the base clock's, at the present speed. It is `Infinity` for a
   * future time while this clock is paused.
   */
  toBase(time: number): number {
    return this.#timeline.map.toBase(checkNumber('time', time));
  }

  /** Converts a time on the base clock to this clock's, at the present speed. */
  fromBase(time: number): number {
    return this.#timeline.map.fromBase(checkNumber('time', time));
  }

  sleepUntilSync(deadline: number, options?: WaitOptions): WaitReport {
    this.checkSpin(options?.spinMs ?? 'auto');
    return blockOn(this.#timeline, deadline, options);
  }

  schedule(
    deadline: number,
    callback: (report: WaitReport) => void,
    options?: WaitOptions,
  ): WaitHandle {
    this.checkSpin(options?.spinMs ?? 'auto');
    return scheduleOn(this.#timeline, deadline, callback, options);
  }

  /** @internal */
  checkSpin(spinMs: SpinMs): void {
    this.#base.checkSpin?.(spinMs);
  }
}
