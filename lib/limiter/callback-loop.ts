import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { clearTimeout, setTimeout } from 'node:timers';
import { types } from 'node:util';
import { throwUncaught } from '../core/errors';
import type { Frame } from '../core/frame';

/** A returned promise is awaited before the next frame. */
export type FrameCallback = (frame: Frame) => unknown;

export interface LoopOwner {
  source: { take(): Frame };
  /** The frame is over: wait for the next. */
  next(): void;
  stop(): void;
  onError: ((error: unknown, frame: Frame) => void) | undefined;
}

/**
 * Tells a `stop()` inside an async frame, which must not wait for that frame, from one outside.
 * Before Node 24 this slows every promise in the process, so only async callbacks turn it on.
 */
const currentFrame = new AsyncLocalStorage<Frame>();

/** How long `stop()` waits for a frame that was not tracked, and so may itself be the caller. */
const UNTRACKED_WAIT_MS = 500;

/** Runs the callback of `start()`: in the caller's async context, one frame at a time. */
export class CallbackLoop {
  readonly #callback: FrameCallback;
  readonly #owner: LoopOwner;
  readonly #context = new AsyncResource('FrameLimiter');
  #returnsPromises: boolean;
  #inFlight: { frame: Frame; tracked: boolean; done: Promise<void> } | undefined;

  constructor(callback: FrameCallback, owner: LoopOwner) {
    this.#callback = callback;
    this.#owner = owner;
    this.#returnsPromises = types.isAsyncFunction(callback);
  }

  deliver(): void {
    this.#context.runInAsyncScope(this.#run, this);
  }

  /** Resolves once the frame in flight is done, or at once for a caller inside that frame. */
  drain(): Promise<void> {
    const inFlight = this.#inFlight;
    if (!inFlight || currentFrame.getStore() === inFlight.frame) return Promise.resolve();
    if (inFlight.tracked) return inFlight.done;
    return new Promise((resolve) => {
      const timeout = setTimeout(resolve, UNTRACKED_WAIT_MS);
      inFlight.done.then(() => {
        clearTimeout(timeout);
        resolve();
      });
    });
  }

  #run(): void {
    const callback = this.#callback;
    const tracked = this.#returnsPromises;
    const frame = this.#owner.source.take();
    try {
      const result = tracked ? currentFrame.run(frame, callback, frame) : callback(frame);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        this.#returnsPromises = true;
        this.#inFlight = { frame, tracked, done: this.#finish(result, frame) };
        return;
      }
    } catch (error) {
      this.#fail(error, frame);
    }
    this.#owner.next();
  }

  async #finish(result: unknown, frame: Frame): Promise<void> {
    try {
      await result;
    } catch (error) {
      this.#fail(error, frame);
    }
    this.#inFlight = undefined;
    this.#owner.next();
  }

  #fail(error: unknown, frame: Frame): void {
    const { onError } = this.#owner;
    try {
      if (!onError) throw error;
      onError(error, frame);
    } catch (unhandled) {
      this.#owner.stop();
      throwUncaught(unhandled);
    }
  }
}
