import type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from '../core/clock';
import { rangeError } from '../core/errors';
import { type Backend, PRIORITIES, type ThreadPriority } from './backend';
import { BlockingWait } from './blocking-wait';
import { DeadlineQueue } from './deadline-queue';
import type { CpuQuota } from './quota-guard';
import { SpinPolicy } from './spin-policy';

export interface PriorityResult {
  requested: ThreadPriority;
  granted: ThreadPriority;
  /** What was refused and why, or null if the whole request was granted. */
  reason: string | null;
}

/** Real time on one thread. */
export class SystemClock implements Clock {
  readonly backend: Backend;
  readonly policy: SpinPolicy;
  readonly #blocking: BlockingWait;
  readonly #queue: DeadlineQueue;

  constructor(backend: Backend, quota?: CpuQuota) {
    const { resolutionMs } = backend.info();
    this.backend = backend;
    this.policy = new SpinPolicy(resolutionMs, quota);
    this.#blocking = new BlockingWait(backend, this.policy, resolutionMs);
    this.#queue = new DeadlineQueue(backend, this.policy, resolutionMs);
  }

  now(): number {
    return this.backend.now();
  }

  sleepUntilSync(deadline: number, options: WaitOptions = {}): WaitReport {
    this.#blocking.sleep(deadline, options.spinMs ?? 'auto');
    if (!options.callerFinishes) this.#blocking.finish();
    return this.#blocking;
  }

  schedule(
    deadline: number,
    callback: (report: WaitReport) => void,
    options: WaitOptions = {},
  ): WaitHandle {
    return this.#queue.add(deadline, callback, options);
  }

  checkSpin(spinMs: SpinMs): void {
    if (spinMs !== Infinity || !this.policy.realtime) return;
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
    this.policy.realtime = granted === 'realtime';
    return { requested, granted, reason: [...reasons].join('; ') || null };
  }

  #tryPriority(level: ThreadPriority): ReturnType<Backend['setPriority']> {
    if (level === 'realtime' && this.#queue.hasEndlessSpin) {
      return { applied: false, reason: 'a wait with spinMs: Infinity would starve the core' };
    }
    return this.backend.setPriority(level);
  }
}
