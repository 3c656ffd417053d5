// queueMicrotask(), out of reach of a test runner's fakes. It is the same in every host.

import { isFake } from './fakes';

const atLoad = globalThis.queueMicrotask;

/**
 * If fake timers were installed before this file loaded, a promise stands in. An error in the
 * callback is then an unhandled rejection.
 */
export function realMicrotask(callback: () => void): void {
  const enqueue = isFake(queueMicrotask) ? atLoad : queueMicrotask;
  if (isFake(enqueue)) void Promise.resolve().then(callback);
  else enqueue(callback);
}
