import { checkMethods, checkNumber } from '../base/check';
import { typeError } from '../base/errors';

/** How long before a deadline to stop sleeping and spin. `'auto'` learns it. */
export type SpinMs = number | 'auto';

export interface WaitOptions {
  readonly spinMs?: SpinMs;
}

/** What a clock may tell about a finished wait. It can be reused for the next one: read it at once. */
export interface WaitReport {
  readonly spunMs: number;
  /** Other work on the thread, rather than the OS, accounts for any delay. */
  readonly blocked: boolean;
}

export interface WaitHandle {
  cancel(): void;
  ref(): void;
  unref(): void;
}

/** A source of time. Neither wait may end before `now()` has reached its deadline. */
export interface Clock {
  now(): number;
  /** Blocks the thread. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a clock with nothing to report returns nothing
  sleepUntilSync(deadline: number, options?: WaitOptions): WaitReport | void;
  /** Calls back on a later turn of the event loop, even when the deadline has passed. */
  schedule(
    deadline: number,
    callback: (report?: WaitReport) => void,
    options?: WaitOptions,
  ): WaitHandle;
  /** @internal Throws if this clock will not spin for that long. */
  checkSpin?(spinMs: SpinMs): void;
}

export function checkClock(clock: Clock): Clock {
  const methods = ['now', 'sleepUntilSync', 'schedule'];
  return checkMethods('clock', clock, `a Clock, with ${methods.join(', ')}`, methods);
}

export function checkSpinMs(value: unknown = 'auto'): SpinMs {
  if (value === 'auto') return value;
  if (typeof value === 'string') throw typeError('spinMs', '"auto" or a number', value);
  return checkNumber('spinMs', value, 0, Infinity);
}
