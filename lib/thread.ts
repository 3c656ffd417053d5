// The real clock. A module is loaded once per thread, so each thread has its own.

import { findCpuQuota } from './backend/cgroup';
import { selectBackend } from './backend/select';
import { checkChoice, checkNumber } from './core/check';
import { type BackendInfo, PRIORITIES, type ThreadPriority } from './wait/backend';
import { type PriorityResult, SystemClock } from './wait/system-clock';

let clock: SystemClock | undefined;

export function systemClock(): SystemClock {
  clock ??= new SystemClock(selectBackend(), findCpuQuota());
  return clock;
}

/** Milliseconds on this thread's `performance.now()` timeline. Deadlines are judged by this. */
export function now(): number {
  return systemClock().now();
}

export function backendInfo(): BackendInfo {
  return systemClock().backend.info();
}

/** Limits this thread's `'auto'` spinning to a share of wall time, from 0 to 1. */
export function setSpinBudget(share: number): void {
  checkNumber('share', share, 0, 1);
  systemClock().policy.share = share;
}

/** Sets the priority of this thread and its waker. Lacking a privilege is no error. */
export function setThreadPriority(level: ThreadPriority): PriorityResult {
  checkChoice('level', level, PRIORITIES);
  return systemClock().setPriority(level);
}
