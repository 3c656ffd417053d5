import { rangeError } from '../base/errors';
import {
  type Backend,
  type CpuQuota,
  PRIORITIES,
  type PriorityResult,
  type ThreadPriority,
} from '../platform/backend-types';
import type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from './clock';
import { blockOn, registerTimeline, scheduleOn } from './clock-bridge';
import { Dispatcher } from './dispatcher';
import { SpinBudget } from './margin/spin-budget';

/** One thread's real time as a `Clock`. It joins a back end to a dispatcher and a spin budget. */
export class SystemClock implements Clock {
  readonly backend: Backend;
  readonly budget: SpinBudget;
  readonly timeline: Dispatcher;

  constructor(backend: Backend, quota?: CpuQuota) {
    this.backend = backend;
    this.budget = new SpinBudget(backend.isHidden, quota);
    this.timeline = new Dispatcher(backend, this.budget);
    registerTimeline(this, this.timeline);
  }

  now(): number {
    return this.backend.now();
  }

  sleepUntilSync(deadline: number, options?: WaitOptions): WaitReport {
    this.checkSpin(options?.spinMs ?? 'auto');
    return blockOn(this.timeline, deadline, options);
  }

  schedule(
    deadline: number,
    callback: (report: WaitReport) => void,
    options?: WaitOptions,
  ): WaitHandle {
    this.checkSpin(options?.spinMs ?? 'auto');
    return scheduleOn(this.timeline, deadline, callback, options);
  }

  checkSpin(spinMs: SpinMs): void {
    if (spinMs !== Infinity || !this.budget.realtime) return;
    throw rangeError('spinMs', 'finite while the thread has "realtime" priority', spinMs);
  }

  /** Takes the highest level that can be had, up to the one requested. */
  setPriority(requested: ThreadPriority): PriorityResult {
    const reasons = new Set<string>();
    const levels = PRIORITIES.slice(0, PRIORITIES.indexOf(requested) + 1);
    const granted =
      levels.findLast((level) => {
        const { applied, reason } = this.#tryPriority(level);
        if (reason) reasons.add(reason);
        return applied;
      }) ?? 'normal';
    this.budget.setRealtime(granted === 'realtime');
    return { requested, granted, reason: [...reasons].join('; ') || null };
  }

  #tryPriority(level: ThreadPriority): ReturnType<Backend['setPriority']> {
    if (level === 'realtime' && this.timeline.hasEndlessSpin) {
      return { applied: false, reason: 'a wait with spinMs: Infinity would starve the core' };
    }
    return this.backend.setPriority(level);
  }
}
