import type { Backend, BackendInfo, ThreadPriority } from '../backend-types';
import { MAX_TIMEOUT_MS } from '../host-types';
import { idleCounter } from './busy-time';
import { CheckPhase } from './check-phase';
import { realNow } from './real-now';
import { realTimeout } from './real-timers';

/**
 * The back end for when the addon cannot be loaded. It keeps the rate as exactly and is never
 * early, but its timers are coarser, so it spins more.
 */
export class JsBackend implements Backend {
  readonly now = realNow;
  readonly idle = idleCounter(realNow);
  /** A decoy needs a timer that is finer than `setTimeout`. */
  readonly coreWaitMs = undefined;
  readonly #reason: string;
  /** A renderer that is not cross-origin isolated has no shared memory, and so cannot sleep. */
  readonly #cell =
    typeof SharedArrayBuffer === 'function' ? new Int32Array(new SharedArrayBuffer(4)) : undefined;
  readonly canHold = this.#cell !== undefined;
  readonly #checkPhase = new CheckPhase();
  readonly afterBatch = this.#checkPhase.afterBatch;
  readonly wakesInBatch = false;
  #timeout: { time: number; cancel(): void } | undefined;
  #keepAlive = false;
  #wake = (): void => {};
  readonly #onTimeout = (): void => {
    this.#timeout = undefined;
    this.#wake();
  };

  constructor(reason: string) {
    this.#reason = reason;
  }

  sleepUntil(time: number): void {
    if (this.#cell) Atomics.wait(this.#cell, 0, 0, time - realNow());
    else this.spinUntil(time);
  }

  spinUntil(time: number): number {
    let now = realNow();
    while (now < time) now = realNow();
    return now;
  }

  onWake(listener: () => void): void {
    this.#wake = this.#checkPhase.hopTo(listener);
  }

  wakeAt(time: number): void {
    this.cancelWake();
    const delayMs = Math.ceil(time - realNow());
    // A wake that is already due comes soonest by an immediate. But an immediate keeps the process
    // alive, so unreferenced waits take the slower timeout.
    if (delayMs <= 0 && this.#keepAlive) {
      this.#wake();
      return;
    }
    const timeoutMs = Math.min(Math.max(1, delayMs), MAX_TIMEOUT_MS);
    this.#timeout = { time, cancel: realTimeout(this.#onTimeout, timeoutMs, this.#keepAlive) };
  }

  cancelWake(): void {
    this.#timeout?.cancel();
    this.#timeout = undefined;
  }

  keepAlive(on: boolean): void {
    if (on === this.#keepAlive) return;
    this.#keepAlive = on;
    if (this.#timeout) this.wakeAt(this.#timeout.time);
  }

  setPriority(level: ThreadPriority): { applied: boolean; reason: string | null } {
    if (level === 'normal') return { applied: true, reason: null };
    return { applied: false, reason: 'the JavaScript back end cannot change thread priority' };
  }

  info(): BackendInfo {
    return {
      backend: 'js',
      clock: 'performance.now',
      timer: this.#cell ? 'Atomics.wait' : 'none',
      waker: 'setTimeout',
      spin: 'clock',
      resolutionMs: process.platform === 'win32' ? 15.625 : 1,
      addonPath: null,
      fallbackReason: this.#reason,
    };
  }
}
