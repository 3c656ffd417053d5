// Node's timers, out of reach of a test runner's fakes.
//
// Fakes replace the globals and the exports of node:timers. Taking those as this file loads is
// enough for fakes that come later. If they came first, the work goes to the `scheduler` of
// node:timers/promises, whose prototype none of them touches. That costs a promise for each call.

import * as timers from 'node:timers';
import * as timerPromises from 'node:timers/promises';
import { isFake } from '../../base/fakes';

const { setImmediate, clearImmediate, setTimeout, clearTimeout } = timers;
const { nextTick } = process;

function callScheduler(method: 'wait' | 'yield', ...args: unknown[]): Promise<void> {
  const { scheduler } = timerPromises;
  return (Object.getPrototypeOf(scheduler)[method] ?? scheduler[method]).apply(scheduler, args);
}

/** Calls back from the event loop's check phase, and keeps the process alive until then. */
export const realImmediate: (callback: () => void) => void = isFake(setImmediate)
  ? (callback) => callScheduler('yield').then(callback)
  : setImmediate;

/**
 * The same, but the event loop does not wake for it, and it keeps nothing alive. Returns what cancels
 * it. Fakes that came first leave no way to do this.
 */
export const passiveImmediate = isFake(setImmediate)
  ? undefined
  : (callback: () => void): (() => void) => {
      const immediate = setImmediate(callback).unref();
      return () => clearImmediate(immediate);
    };

/**
 * If `process.nextTick` was already faked, the real one cannot be had, so an immediate stands in.
 */
export const realNextTick: (callback: () => void) => void = isFake(nextTick)
  ? realImmediate
  : nextTick;

/** Returns what cancels the timeout. */
export const realTimeout = isFake(setTimeout) || isFake(clearTimeout) ? byScheduler : byTimers;

function byTimers(callback: () => void, ms: number, keepsAlive: boolean): () => void {
  const timeout = setTimeout(callback, ms);
  if (!keepsAlive) timeout.unref();
  return () => clearTimeout(timeout);
}

function byScheduler(callback: () => void, ms: number, keepsAlive: boolean): () => void {
  const controller = new AbortController();
  const { signal } = controller;
  callScheduler('wait', ms, { signal, ref: keepsAlive }).then(
    () => signal.aborted || callback(),
    () => {},
  );
  return () => controller.abort();
}
