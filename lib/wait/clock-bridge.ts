// Between the public `Clock` and the internal `Timeline`, both ways.

import { checkFunction, checkNumber, checkOptions } from '../core/check';
import {
  type Clock,
  checkSpinMs,
  type SpinMs,
  type WaitHandle,
  type WaitOptions,
  type WaitReport,
} from '../core/clock';
import { type Timeline, Wait } from './timeline';

const timelines = new WeakMap<Clock, Timeline>();

/** Lets waits on one of our own clocks go straight to its timeline. */
export function registerTimeline(clock: Clock, timeline: Timeline): void {
  timelines.set(clock, timeline);
}

/** Always the same timeline for one clock, so that loops can tell that they share it. */
export function timelineOf(clock: Clock): Timeline {
  if (!timelines.has(clock)) timelines.set(clock, new ClockTimeline(clock));
  return timelines.get(clock) as Timeline;
}

/** Any `Clock` as a timeline. It has spun, if it spins at all, before it hands a wait back. */
class ClockTimeline implements Timeline {
  readonly jumps = 0;
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  now(): number {
    return this.#clock.now();
  }

  add(wait: Wait): void {
    const due = (report?: WaitReport): void => this.#fire(wait, report);
    const handle = this.#clock.schedule(wait.deadline, due, { spinMs: wait.spinMs });
    wait.handle = handle;
    if (!wait.keepsAlive) handle.unref();
  }

  remove(wait: Wait): void {
    (wait.handle as WaitHandle | undefined)?.cancel();
    wait.handle = undefined;
  }

  keepAlive(wait: Wait, on: boolean): void {
    wait.keepsAlive = on;
    (wait.handle as WaitHandle | undefined)?.[on ? 'ref' : 'unref']();
  }

  block(wait: Wait): void {
    const report = this.#clock.sleepUntilSync(wait.deadline, { spinMs: wait.spinMs });
    this.#fire(wait, report ?? undefined);
  }

  #fire(wait: Wait, report: WaitReport | undefined): void {
    wait.handle = undefined;
    wait.prepare();
    wait.fire(this.#clock.now(), report?.spunMs ?? 0, report?.blocked ?? false);
  }
}

class ReportingWait extends Wait {
  constructor(
    spinMs: SpinMs,
    readonly callback: (report: WaitReport) => void,
  ) {
    super(spinMs);
  }

  fire(_time: number, spunMs: number, blocked: boolean): boolean {
    const { callback } = this;
    callback({ spunMs, blocked });
    return false;
  }
}

function reportingWait(
  timeline: Timeline,
  deadline: number,
  callback: (report: WaitReport) => void,
  options: WaitOptions = {},
): Wait {
  const spinMs = checkSpinMs(checkOptions(options, ['spinMs']).spinMs);
  const wait = new ReportingWait(spinMs, checkFunction('callback', callback));
  return wait.ask(checkNumber('deadline', deadline), timeline.now());
}

/** `Clock.schedule`, for a timeline. */
export function scheduleOn(
  timeline: Timeline,
  deadline: number,
  callback: (report: WaitReport) => void,
  options?: WaitOptions,
): WaitHandle {
  const wait = reportingWait(timeline, deadline, callback, options);
  timeline.add(wait);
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
  timeline.block(reportingWait(timeline, deadline, keep, options));
  return result as WaitReport;
}
