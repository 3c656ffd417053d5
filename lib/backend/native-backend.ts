import { withCode } from '../core/errors';
import { type Backend, type BackendInfo, PRIORITIES, type ThreadPriority } from '../wait/backend';
import type { Addon } from './addon';
import { busyMs, runsOnLibuv, waitsInLibuv } from './busy-time';
import { onNextTurn } from './next-turn';

const CALIBRATION_SAMPLES = 64;

export class NativeBackend implements Backend {
  readonly now: () => number;
  readonly sleepUntil: (time: number) => void;
  readonly spinUntil: (time: number) => void;
  readonly busyMs = busyMs;
  readonly suitsDecoys: Backend['suitsDecoys'];
  readonly #addon: Addon;
  readonly #path: string;
  #waker: 'loop' | 'thread';
  #open = false;
  #listener = (): void => {};

  constructor(addon: Addon, path: string, forceThread: boolean) {
    this.#addon = addon;
    this.#path = path;
    this.now = addon.now;
    // V8 acts on worker.terminate() as a JavaScript function is entered. A loop of nothing but
    // native calls would go on for thousands of slices first.
    this.sleepUntil = (time) => addon.sleepUntil(time);
    this.spinUntil = (time) => addon.spinUntil(time);
    // Bun aborts the process on uv_poll_init, and Deno hangs.
    this.#waker = !forceThread && runsOnLibuv && addon.describe().loopWaker ? 'loop' : 'thread';
    const blocking = process.platform === 'linux';
    // A decoy that comes by way of another thread costs a quarter more CPU, and gains little.
    this.suitsDecoys = { blocking, async: blocking && this.#waker === 'loop' && waitsInLibuv };
    alignWithPerformanceNow(addon);
  }

  onWake(listener: () => void): void {
    this.#listener = listener;
  }

  wakeAt(time: number): void {
    if (!this.#open) this.#openWaker();
    this.#addon.wakeAt(time);
  }

  cancelWake(): void {
    if (this.#open) this.#addon.cancelWake();
  }

  keepAlive(on: boolean): void {
    if (this.#open) this.#addon.keepAlive(on);
  }

  setPriority(level: ThreadPriority): { applied: boolean; reason: string | null } {
    const { applied, reason } = this.#addon.setPriority(PRIORITIES.indexOf(level));
    return { applied, reason: reason || null };
  }

  info(): BackendInfo {
    const { clock, timer, loopWaker, spin, resolutionMs } = this.#addon.describe();
    return {
      backend: 'native',
      clock,
      timer,
      waker: this.#waker === 'loop' ? loopWaker : 'thread',
      spin,
      resolutionMs,
      addonPath: this.#path,
      fallbackReason: null,
    };
  }

  /** Opened on the first async wait, so that a blocking-only thread holds no handle or thread. */
  #openWaker(): void {
    if (this.#waker === 'loop' && !this.#addon.openLoopWaker(this.#listener)) {
      this.#waker = 'thread';
    }
    // A thread-safe function that is signalled during its own call runs again at once, with no
    // timers or I/O in between. The hop gives every frame a real turn of the loop.
    if (this.#waker === 'thread' && !this.#addon.openThreadWaker(onNextTurn(this.#listener))) {
      const message = 'frame-pacer cannot wait: the OS has no timer or thread left to give';
      throw withCode(new Error(message), 'ERR_NO_TIMER');
    }
    this.#open = true;
  }
}

/**
 * Each pair of readings gives a lower bound on the offset between the clocks, so with the highest
 * bound, `performance.now()` has always reached a deadline that `now()` has reached, unless
 * the host coarsens it.
 */
function alignWithPerformanceNow(addon: Addon): void {
  let offsetMs = -Infinity;
  for (let sample = 0; sample < CALIBRATION_SAMPLES; sample++) {
    offsetMs = Math.max(offsetMs, performance.now() - addon.now());
  }
  addon.shiftClock(offsetMs);
}
