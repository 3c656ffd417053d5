import { checkMethods, checkNumber } from '../base/check';
import { typeError } from '../base/errors';

/**
 * How many milliseconds before a deadline to stop sleeping and spin. `'auto'` learns how much this
 * machine needs, 0 never spins, and `Infinity` never sleeps.
 */
export type SpinMs = number | 'auto';

/** The options that a `Clock` is given with each wait. */
export interface WaitOptions {
  readonly spinMs?: SpinMs;
}

/**
 * What a clock may report about a finished wait. The clock may reuse the object for its next wait,
 * so read it at once.
 */
export interface WaitReport {
  /** How long the wait spun. */
  readonly spunMs: number;
  /** True if any lateness came from other work on the thread, and false if it came from the OS. */
  readonly blocked: boolean;
}

/** Controls a wait that `Clock.schedule()` has begun. */
export interface WaitHandle {
  /** Ends the wait without calling its callback. */
  cancel(): void;
  /** Makes the wait keep the process alive, as it does at first. */
  ref(): void;
  /** Lets the process end while the wait is pending. */
  unref(): void;
}

/**
 * A source of time, with a blocking and an async way to wait. Neither may end before `now()` has
 * reached the deadline.
 */
export interface Clock {
  /** The present time, in milliseconds. */
  now(): number;
  /** Blocks the thread until `deadline`. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a clock with nothing to report returns nothing
  sleepUntilSync(deadline: number, options?: WaitOptions): WaitReport | void;
  /**
   * Calls back at `deadline`. That is always on a later turn of the event loop, even if the
   * deadline has passed.
   */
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
