import { withCode } from '../../base/errors';
import { type Backend, type BackendInfo, PRIORITIES, type ThreadPriority } from '../backend-types';
import type { Addon } from './addon';
import { alignOnce, keepAligned } from './alignment';
import { idleCounter, runsOnLibuv, waitsInLibuv } from './busy-time';
import { CheckPhase } from './check-phase';
import { coreWaitMs } from './core-wait';
import { realNow, usesPageClock } from './real-now';

/**
 * The back end that uses the addon. Its *waker* is what wakes the event loop: a timer that the loop
 * itself polls, or else a helper thread.
 */
export class NativeBackend implements Backend {
  readonly now: () => number;
  readonly sleepUntil: (time: number) => void;
  readonly spinUntil: (time: number) => number;
  /**
   * The first call opens the waker, and replaces this with the addon's own function, which saves a
   * call in each frame. `cancelWake` puts it back, because the waker may be closed after a cancel.
   */
  wakeAt: Backend['wakeAt'] = this.#openAndWakeAt;
  readonly idle: Backend['idle'];
  readonly coreWaitMs: (() => number) | undefined;
  readonly canHold = true;
  readonly #checkPhase = new CheckPhase();
  readonly afterBatch = this.#checkPhase.afterBatch;
  readonly #addon: Addon;
  readonly #path: string;
  #waker: 'loop' | 'thread';
  #listener = (): void => {};

  constructor(addon: Addon, path: string, forceThread: boolean) {
    this.#addon = addon;
    this.#path = path;
    // The addon reads the same clock as libuv, so only another host's clock can part from it.
    const align = runsOnLibuv && !usesPageClock ? alignOnce : keepAligned;
    const { now, spinUntil } = align(addon, realNow);
    this.now = now;
    this.spinUntil = spinUntil;
    this.idle = idleCounter(now);
    // This wrapper is needed because V8 acts on `worker.terminate()` when a JavaScript function is
    // entered. A loop of nothing but native calls would sleep thousands of times more before it
    // ended.
    this.sleepUntil = (time) => addon.sleepUntil(time);
    // Bun aborts the process on uv_poll_init, and Deno hangs.
    this.#waker = !forceThread && runsOnLibuv && addon.describe().loopWaker ? 'loop' : 'thread';
    // Only Linux has the loop's own waker. A decoy gains nothing if it passes through another thread.
    this.coreWaitMs = this.#waker === 'loop' && waitsInLibuv ? coreWaitMs : undefined;
  }

  get wakesInBatch(): boolean {
    return this.#waker === 'loop';
  }

  onWake(listener: () => void): void {
    this.#listener = listener;
  }

  cancelWake(): void {
    this.#addon.cancelWake();
    this.wakeAt = this.#openAndWakeAt;
  }

  keepAlive(on: boolean): void {
    this.#addon.keepAlive(on);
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

  #openAndWakeAt(time: number): void {
    if (!this.#addon.wakeAt(time)) {
      this.#openWaker();
      this.#addon.wakeAt(time);
    }
    this.wakeAt = this.#addon.wakeAt;
  }

  /**
   * The waker is opened only when an async wait needs it, so a thread that only blocks has no
   * handle or helper thread.
   */
  #openWaker(): void {
    if (this.#waker === 'loop' && !this.#addon.openLoopWaker(this.#listener)) {
      this.#waker = 'thread';
    }
    // If a thread-safe function is signalled during its own call, Node runs it again at once, with
    // no timers or I/O in between. Going through the check phase gives the event loop a full pass
    // between any two frames.
    const hop = this.#checkPhase.hopTo(this.#listener);
    // The waker lasts as long as the thread, and Jest would report it as an open handle.
    Object.assign(hop, { hasRef: () => false });
    if (this.#waker === 'thread' && !this.#addon.openThreadWaker(hop)) {
      const message = 'frame-pacer cannot wait: the OS has no timer or thread left to give';
      throw withCode(new Error(message), 'ERR_NO_TIMER');
    }
  }
}
