// How every loop calls its user's code.

import { throwUncaught } from './errors';
import { announcePromise } from './promise-watch';

export type ErrorHandler<F> = (error: unknown, frame: F) => void;

/**
 * Calls `callback`, and gives `fail` what it throws or rejects with. Returns a promise only if the
 * callback did, so that a synchronous frame stays synchronous.
 */
export function guardedCall<F>(
  callback: (frame: F) => unknown,
  frame: F,
  fail: ErrorHandler<F>,
): Promise<unknown> | undefined {
  try {
    const result = callback(frame) as PromiseLike<unknown> | undefined;
    return typeof result?.then === 'function' ? guardPromise(result, frame, fail) : undefined;
  } catch (error) {
    fail(error, frame);
    return undefined;
  }
}

/**
 * This is a function of its own because it makes a closure. Inside `guardedCall`, that would cost
 * an allocation in every frame, even a synchronous one.
 */
export function guardPromise<F>(result: PromiseLike<unknown>, frame: F, fail: ErrorHandler<F>) {
  return announcePromise(Promise.resolve(result).catch((error) => fail(error, frame)));
}

/**
 * Makes a handler that passes errors to `onError`. If there is no `onError`, or it throws, the
 * handler stops the loop and raises the error as uncaught.
 */
export function handleOrStop<F>(
  onError: ErrorHandler<F> | undefined,
  stop: () => void,
): ErrorHandler<F> {
  return (error, frame) => {
    try {
      if (!onError) throw error;
      onError(error, frame);
    } catch (unhandled) {
      stop();
      throwUncaught(unhandled);
    }
  };
}

export function isAsyncFunction(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object AsyncFunction]';
}
