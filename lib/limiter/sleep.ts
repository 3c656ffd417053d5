import { checkNumber, checkOptions, checkSignal } from '../core/check';
import { type Clock, checkSpinMs, resolveClock, type SpinMs } from '../core/clock';
import { abortError } from '../core/errors';

export interface SleepSyncOptions {
  /** `'auto'` learns the margin; a number fixes it; 0 never spins; `Infinity` only spins. */
  spinMs?: SpinMs;
  clock?: Clock;
}

export interface SleepOptions extends SleepSyncOptions {
  signal?: AbortSignal;
}

/** Checks and resolves the two options that everything that waits has. */
export function resolveWait(options: SleepSyncOptions): Required<SleepSyncOptions> {
  const spinMs = checkSpinMs(options.spinMs);
  const clock = resolveClock(options.clock);
  clock.checkSpin?.(spinMs);
  return { spinMs, clock };
}

function block(options: SleepSyncOptions, deadline: (clock: Clock) => number): void {
  const { clock, spinMs } = resolveWait(checkOptions(options, ['spinMs', 'clock']));
  clock.sleepUntilSync(deadline(clock), { spinMs });
}

function wait(options: SleepOptions, deadline: (clock: Clock) => number): Promise<void> {
  return new Promise((resolve, reject) => {
    const { clock, spinMs } = resolveWait(checkOptions(options, ['spinMs', 'clock', 'signal']));
    const signal = checkSignal(options.signal);
    const finish = (): void => {
      signal?.removeEventListener('abort', abort);
      resolve();
    };
    const abort = (): void => {
      handle.cancel();
      reject(abortError('The sleep was aborted', signal?.reason));
    };
    const handle = clock.schedule(deadline(clock), finish, { spinMs });
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

/** Resolves after `ms`, never sooner. The event loop stays free. */
export function sleep(ms: number, options: SleepOptions = {}): Promise<void> {
  return wait(options, (clock) => clock.now() + checkNumber('ms', ms, 0));
}

/** Resolves once `now()` has reached `time`. The event loop stays free. */
export function sleepUntil(time: number, options: SleepOptions = {}): Promise<void> {
  return wait(options, () => checkNumber('time', time));
}

/** Blocks the thread for `ms`, never less. */
export function sleepSync(ms: number, options: SleepSyncOptions = {}): void {
  block(options, (clock) => clock.now() + checkNumber('ms', ms, 0));
}

/** Blocks the thread until `now()` has reached `time`. */
export function sleepUntilSync(time: number, options: SleepSyncOptions = {}): void {
  block(options, () => checkNumber('time', time));
}
