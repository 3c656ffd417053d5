// Users see a `Clock`, while our loops and sleeps wait on a `Timeline`. This file converts both
// ways: it wraps a user's clock as a timeline, and builds a clock's methods from one of our
// timelines.

import { checkFunction, checkNumber, checkOptions } from '../base/check';
import {
  type Clock,
  checkSpinMs,
  type WaitHandle,
  type WaitOptions,
  type WaitReport,
} from './clock';
import { ClockGaps } from './clock-gaps';
import type { HeapEntry } from './deadline-heap';
import { type Timeline, Wait } from './timeline';

const timelines = new WeakMap<Clock, Timeline>();

/** Lets waits on one of our own clocks go straight to its timeline. */
export function registerTimeline(clock: Clock, timeline: Timeline): void {
  timelines.set(clock, timeline);
}

/**
 * The timeline of a clock. It is the same object every time, so loops can tell that they share a
 * clock.
 */
export function timelineOf(clock: Clock): Timeline {
  if (!timelines.has(clock)) timelines.set(clock, new ClockTimeline(clock));
  return timelines.get(clock) as Timeline;
}

/** What connects one of our waits to its call of `Clock.schedule`. */
interface Booking extends HeapEntry {
  readonly fire: (report?: WaitReport) => void;
  /** It is set only while the wait is scheduled on the clock. */
  handle: WaitHandle | undefined;
}

/**
 * Wraps any `Clock` as a timeline. Spinning is left to the clock, so `prepare` and `fire` are
 * called back to back.
 */
class ClockTimeline implements Timeline {
  readonly jumps = 0;
  readonly paused = false;
  readonly gaps: ClockGaps;
  readonly #clock: Clock;
  /**
   * A loop's booking is kept from frame to frame, because adding and deleting it would cost as much
   * as the rest of the frame.
   */
  readonly #bookings = new WeakMap<Wait, Booking>();

  constructor(clock: Clock) {
    this.#clock = clock;
    this.gaps = new ClockGaps(clock, this);
  }

  now(): number {
    return this.#clock.now();
  }

  add(wait: Wait, due: number): void {
    const booking = this.#bookings.get(wait) ?? this.#book(wait);
    booking.handle = this.#clock.schedule(due, booking.fire, { spinMs: wait.spinMs });
    this.gaps.add(booking, due);
    if (!wait.keepsAlive) booking.handle.unref();
  }

  remove(wait: Wait): void {
    const booking = this.#bookings.get(wait);
    if (!booking) return;
    booking.handle?.cancel();
    booking.handle = undefined;
    this.gaps.remove(booking);
  }

  keepAlive(wait: Wait, on: boolean): void {
    wait.keepsAlive = on;
    this.#bookings.get(wait)?.handle?.[on ? 'ref' : 'unref']();
  }

  block<Draft>(wait: Wait<Draft>, due: number): Draft {
    return this.#fire(wait, this.#clock.sleepUntilSync(due, { spinMs: wait.spinMs }) ?? undefined);
  }

  #book(wait: Wait): Booking {
    const fire = (report?: WaitReport): void => {
      booking.handle = undefined;
      this.gaps.remove(booking);
      this.#fire(wait, report);
      this.gaps.afterFiring();
    };
    const booking: Booking = { fire, handle: undefined, ticket: 0 };
    this.#bookings.set(wait, booking);
    return booking;
  }

  #fire<Draft>(wait: Wait<Draft>, report: WaitReport | undefined): Draft {
    const draft = wait.prepare?.() as Draft;
    wait.fire(this.#clock.now(), report?.spunMs ?? 0, report?.blocked ?? false, draft);
    return draft;
  }
}

/** A wait that passes a `WaitReport` to a callback. */
class ReportingWait extends Wait {
  readonly #callback: (report: WaitReport) => void;

  constructor(callback: (report: WaitReport) => void, options: WaitOptions = {}) {
    super(checkSpinMs(checkOptions(options, ['spinMs']).spinMs));
    this.#callback = checkFunction('callback', callback);
  }

  fire(_time: number, spunMs: number, blocked: boolean): undefined {
    const callback = this.#callback;
    callback({ spunMs, blocked });
  }
}

/** `Clock.schedule`, for a timeline. */
export function scheduleOn(
  timeline: Timeline,
  deadline: number,
  callback: (report: WaitReport) => void,
  options?: WaitOptions,
): WaitHandle {
  const wait = new ReportingWait(callback, options);
  timeline.add(wait, checkNumber('deadline', deadline), timeline.now());
  return {
    cancel: () => timeline.remove(wait),
    ref: () => timeline.keepAlive(wait, true),
    unref: () => timeline.keepAlive(wait, false),
  };
}

/** `Clock.sleepUntilSync`, for a timeline. */
export function blockOn(timeline: Timeline, deadline: number, options?: WaitOptions): WaitReport {
  let result: WaitReport | undefined;
  const keep = (report: WaitReport): void => {
    result = report;
  };
  timeline.block(new ReportingWait(keep, options), checkNumber('deadline', deadline));
  return result as WaitReport;
}
