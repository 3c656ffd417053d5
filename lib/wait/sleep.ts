import { unwatchAbort, watchAbort } from '../base/abort';
import { checkBoolean, checkNumber, checkOptions, checkSignal } from '../base/check';
import { abortError } from '../base/errors';
import { type Clock, checkSpinMs, type SpinMs } from './clock';
import { timelineOf } from './clock-bridge';
import { checkReachable, resolveClock } from './real-clock';
import { type Timeline, Wait } from './timeline';

export interface SleepSyncOptions {
  /**
   * How many milliseconds before the deadline to stop sleeping and spin. The default, `'auto'`,
   * learns how much is needed. 0 never spins, and `Infinity` never sleeps.
   */
  spinMs?: SpinMs | undefined;
  /**
   * The clock to wait on. The default is the real one, unless `setDefaultClock()` has replaced it.
   */
  clock?: Clock | undefined;
}

export interface SleepOptions extends SleepSyncOptions {
  /** Aborting it ends the sleep, which rejects with an `AbortError`. */
  signal?: AbortSignal | undefined;
  /** `false` lets the process end while the sleep is pending. */
  ref?: boolean | undefined;
}

/**
 * @internal Checks `spinMs` and `clock`, the two options that every kind of wait has, and fills in
 * their defaults.
 */
export function resolveWait(options: SleepSyncOptions) {
  const spinMs = checkSpinMs(options.spinMs);
  const clock = resolveClock(options.clock);
  clock.checkSpin?.(spinMs);
  return { spinMs, clock, timeline: timelineOf(clock) };
}

class Sleep extends Wait {
  constructor(
    spinMs: SpinMs,
    readonly resolve: () => void,
  ) {
    super(spinMs);
  }

  fire(): undefined {
    this.resolve();
  }
}

class AbortableSleep extends Sleep {
  #unwatch: (() => void) | undefined;

  watchSignal(signal: AbortSignal, timeline: Timeline, reject: (error: Error) => void): void {
    const abort = (): void => {
      timeline.remove(this);
      reject(abortError('The sleep was aborted', signal.reason));
    };
    this.#unwatch = () => unwatchAbort(signal, abort);
    watchAbort(signal, abort);
  }

  override prepare(): void {
    this.#unwatch?.();
  }
}

/** Checks a sleep's first argument, and turns it into a deadline. */
type Deadline = (value: number, now: number, clock: Clock) => number;

const after: Deadline = (ms, now) => now + checkNumber('ms', ms, 0);

const at: Deadline = (time, _now, clock) => checkReachable('time', time, clock);

function block(deadline: Deadline, value: number, options: SleepSyncOptions): void {
  const { clock, timeline, spinMs } = resolveWait(checkOptions(options, ['spinMs', 'clock']));
  const now = timeline.now();
  timeline.block(new Sleep(spinMs, () => {}), deadline(value, now, clock));
}

const KEYS = ['spinMs', 'clock', 'signal', 'ref'] as const;

function wait(deadline: Deadline, value: number, options: SleepOptions): Promise<void> {
  return new Promise((resolve, reject) => {
    const { ref = true, signal } = checkOptions(options, KEYS);
    const { clock, timeline, spinMs } = resolveWait(options);
    const sleep = new (checkSignal(signal) ? AbortableSleep : Sleep)(spinMs, resolve);
    sleep.keepsAlive = checkBoolean('ref', ref);
    const now = timeline.now();
    timeline.add(sleep, deadline(value, now, clock), now);
    if (signal) (sleep as AbortableSleep).watchSignal(signal, timeline, reject);
  });
}

/** Resolves after `ms`, never sooner. The event loop stays free. */
export function sleep(ms: number, options: SleepOptions = {}): Promise<void> {
  return wait(after, ms, options);
}

/** Resolves once `now()` has reached `time`. The event loop stays free. */
export function sleepUntil(time: number, options: SleepOptions = {}): Promise<void> {
  return wait(at, time, options);
}

/** Blocks the thread for `ms`, never less. */
export function sleepSync(ms: number, options: SleepSyncOptions = {}): void {
  block(after, ms, options);
}

/** Blocks the thread until `now()` has reached `time`. */
export function sleepUntilSync(time: number, options: SleepSyncOptions = {}): void {
  block(at, time, options);
}
