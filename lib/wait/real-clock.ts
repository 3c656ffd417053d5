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

/** `now()` would take 30 years to reach this, while `Date.now()` is already past it. */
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

/**
 * @internal Refuses a time that the real clock would take decades to reach, which can only have come
 * from `Date.now()`. Any other clock may well show such times. `clock` is a `clock` option.
 */
export function checkReachable(name: string, time: number, clock: Clock | undefined): number {
  if (checkNumber(name, time) <= EPOCH_SCALE_MS || resolveClock(clock) !== real) return time;
  const message =
    `${name} must be a time of now(); got ${time}, which looks like a time of Date.now() and is ` +
    'decades away. Convert it with now() + (time - Date.now())';
  throw withCode(new RangeError(message), 'ERR_OUT_OF_RANGE');
}

/**
 * Replaces the default clock, for example with a `VirtualClock` in a test. It applies to `now()`,
 * and to every loop or sleep that is made afterwards with no `clock` option. `null` restores the
 * real clock.
 */
export function setDefaultClock(clock: Clock | null): void {
  substitute = clock === null ? undefined : checkClock(clock);
}

/**
 * The present time in milliseconds, on the same scale as this thread's `performance.now()`. Every
 * deadline is a time of this clock.
 */
export function now(): number {
  return (substitute ?? realClock()).now();
}

/** Says which back end, clock and timers this thread really uses. */
export function backendInfo(): BackendInfo {
  return realClock().backend.info();
}

/**
 * Limits how much of the time this thread may spin for waits with `spinMs: 'auto'`, as a share from
 * 0 to 1. A share of 0 also turns off the hold.
 */
export function setSpinBudget(share: number): void {
  checkNumber('share', share, 0, 1);
  realClock().budget.setShare(share);
}

/**
 * Asks the OS for a priority for this thread, and for the helper thread that wakes it, if there is
 * one. It does not throw if the process lacks the privilege: the result says which level was
 * granted, and why.
 */
export function setThreadPriority(level: ThreadPriority): PriorityResult {
  checkChoice('level', level, PRIORITIES);
  return realClock().setPriority(level);
}
