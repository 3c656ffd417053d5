// The real clock. A module is loaded once per thread, so each thread has its own.

import { checkChoice, checkNumber } from '../base/check';
import { withCode } from '../base/errors';
import { findCpuQuota, selectBackend } from '../platform/backend';
import {
  type BackendInfo,
  PRIORITIES,
  type PriorityResult,
  type ThreadPriority,
} from '../platform/backend-types';
import { type Clock, checkClock } from './clock';
import { SystemClock } from './system-clock';

/** No process runs for the 30 years that `now()` would take to get here. */
const EPOCH_SCALE_MS = 1e12;

let real: SystemClock | undefined;
let substitute: Clock | undefined;

function realClock(): SystemClock {
  real ??= new SystemClock(selectBackend(), findCpuQuota());
  return real;
}

/** This thread's real `Clock`. Nothing is started until it is used. */
export const systemClock: Clock = {
  now: () => realClock().now(),
  sleepUntilSync: (deadline, options) =>
    realClock().sleepUntilSync(checkReachable('deadline', deadline, systemClock), options),
  schedule: (deadline, callback, options) =>
    realClock().schedule(checkReachable('deadline', deadline, systemClock), callback, options),
  // This keeps Vue from wrapping it in a proxy, which `resolveClock` would not recognise.
  [Symbol.toStringTag]: 'SystemClock',
} as Clock;

/** @internal The clock that a `clock` option stands for. */
export function resolveClock(option: Clock | undefined): Clock {
  const clock = option === undefined ? (substitute ?? systemClock) : checkClock(option);
  return clock === systemClock ? realClock() : clock;
}

/** @internal Whether a clock from `resolveClock` is the real one. */
export function isRealClock(clock: Clock): boolean {
  return clock === real;
}

/**
 * @internal Refuses a time that the real clock would take decades to reach, which can only have come
 * from `Date.now()`. Any other clock may well show such times. `clock` is a `clock` option.
 */
export function checkReachable(name: string, time: number, clock: Clock | undefined): number {
  if (checkNumber(name, time) <= EPOCH_SCALE_MS || !isRealClock(resolveClock(clock))) return time;
  const message =
    `${name} must be a time of now(); got ${time}, which looks like a time of Date.now() and is ` +
    'decades away. Convert it with now() + (time - Date.now())';
  throw withCode(new RangeError(message), 'ERR_OUT_OF_RANGE');
}

/** Sets the clock of `now()`, and of whatever is made afterwards without one. `null` undoes that. */
export function setDefaultClock(clock: Clock | null): void {
  substitute = clock === null ? undefined : checkClock(clock);
}

/** Milliseconds on this thread's `performance.now()` timeline. Deadlines are judged by this. */
export function now(): number {
  return (substitute ?? realClock()).now();
}

export function backendInfo(): BackendInfo {
  return realClock().backend.info();
}

/** Limits this thread's `'auto'` spinning to a share of wall time, from 0 to 1. 0 also ends the hold. */
export function setSpinBudget(share: number): void {
  checkNumber('share', share, 0, 1);
  realClock().budget.setShare(share);
}

/** Sets the priority of this thread and its waker. Lacking a privilege is no error. */
export function setThreadPriority(level: ThreadPriority): PriorityResult {
  checkChoice('level', level, PRIORITIES);
  return realClock().setPriority(level);
}
