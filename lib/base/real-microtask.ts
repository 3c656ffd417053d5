// queueMicrotask(), out of reach of a test runner's fakes. It is the same in every host.

import { isFake } from './fakes';

const atLoad = globalThis.queueMicrotask;

/** If fakes came before the import, a promise has to do, and an error is an unhandled rejection. */
export function realMicrotask(callback: () => void): void {
  const enqueue = isFake(queueMicrotask) ? atLoad : queueMicrotask;
  if (isFake(enqueue)) void Promise.resolve().then(callback);
  else enqueue(callback);
}
