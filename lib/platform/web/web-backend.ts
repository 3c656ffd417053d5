import { unsupportedError } from '../../base/errors';
import type { Backend, BackendInfo, ThreadPriority } from '../backend-types';
import { type Alarm, AtomicsAlarm, MessageAlarm, openSharedCell, TimeoutAlarm } from './alarms';
import { isHidden, now, scope } from './globals';
import { TimerError } from './timer-error';

/** The back end of a page or a Web Worker. */
export class WebBackend implements Backend {
  readonly now = now;
  readonly isHidden = isHidden;
  readonly idle = this;
  /** A page may not block, and a browser does not say how long a worker's handlers take. */
  readonly canHold = false;
  readonly #cell = openSharedCell();
  readonly #whyNoBlocking = whyNoBlocking(this.#cell);
  readonly #isWorkerd = scope.navigator?.userAgent === 'Cloudflare-Workers';
  readonly #timerError = new TimerError();
  readonly #timeout: Alarm;
  readonly #message: Alarm;
  readonly #finest: Alarm;
  #pending: Alarm | undefined;
  #wakeTime = 0;
  #busyMs = 0;
  #listener = (): void => {};

  constructor() {
    const ring = (): void => this.#ring();
    this.#timeout = new TimeoutAlarm(ring);
    this.#message = new MessageAlarm(ring);
    this.#finest = AtomicsAlarm.open(this.#cell, ring) ?? this.#timeout;
  }

  /**
   * In Cloudflare Workers, `Atomics.waitAsync` never times out, and a timer belongs to the request
   * that set it.
   */
  #refuseWorkerd(): never {
    throw unsupportedError(
      'frame-pacer cannot wait in Cloudflare Workers, whose requests cannot share a timer. Use setTimeout() there.',
    );
  }

  checkBlocking(): void {
    if (this.#isWorkerd) this.#refuseWorkerd();
    if (!this.#whyNoBlocking) return;
    throw unsupportedError(
      `frame-pacer cannot block ${this.#whyNoBlocking}. Await wait(), sleep() or sleepUntil() instead.`,
    );
  }

  sleepUntil(time: number): void {
    Atomics.wait(this.#cell as Int32Array, 0, 0, time - now());
  }

  spinUntil(time: number): number {
    let reading = now();
    while (reading < time) reading = now();
    return reading;
  }

  onWake(listener: () => void): void {
    this.#listener = listener;
  }

  wakeAt(time: number): void {
    if (this.#isWorkerd) this.#refuseWorkerd();
    this.cancelWake();
    this.#wakeTime = time;
    // A hidden page gets only the timer that the browser can throttle.
    if (isHidden()) this.#pending = this.#timeout;
    else this.#pending = time <= now() ? this.#message : this.#finest;
    this.#pending.set(time);
  }

  cancelWake(): void {
    this.#pending?.cancel();
    this.#pending = undefined;
  }

  /** A page or a worker lives until it is closed. */
  keepAlive(): void {}

  /**
   * A browser does not say how long a thread has worked. So if a wake is later than the timer's own
   * error can explain, we count the delay as busy time. Its cause is other work or throttling, and
   * a longer spin would help with neither.
   */
  get idleTime(): number {
    return now() - this.#busyMs;
  }

  setPriority(level: ThreadPriority): { applied: boolean; reason: string | null } {
    if (level === 'normal') return { applied: true, reason: null };
    return { applied: false, reason: 'a browser cannot change thread priority' };
  }

  info(): BackendInfo {
    return {
      backend: 'web',
      clock: 'performance.now',
      timer: this.#whyNoBlocking ? 'none' : 'Atomics.wait',
      waker: (isHidden() ? this.#timeout : this.#finest).name,
      spin: 'clock',
      resolutionMs: this.#finest.resolutionMs,
      addonPath: null,
      fallbackReason: null,
    };
  }

  #ring(): void {
    const lateMs = now() - this.#wakeTime;
    if (lateMs > (isHidden() ? 0 : this.#timerError.mostMs)) this.#busyMs += lateMs;
    this.#pending = undefined;
    this.#listener();
  }
}

function whyNoBlocking(cell: Int32Array | undefined): string | undefined {
  if (scope.document) return "a page's main thread, only a Web Worker";
  if (!cell)
    return 'without shared memory, which this browser gives only to cross-origin isolated pages';
  try {
    Atomics.wait(cell, 0, 0, 0);
    return undefined;
  } catch {
    return 'this kind of worker, because the browser forbids it';
  }
}
