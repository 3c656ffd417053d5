// Takes the place of lib/platform/host.ts in a browser.

import type { Channel, Host, Scope, ScopedValue } from '../host-types';
import { clearTimeout, setTimeout } from './globals';
import { nextTask } from './next-task';

const NO_SCOPE: Scope = {
  runInAsyncScope: (callback, self, argument) => callback.call(self, argument),
};

const NO_CHANNEL: Channel = { hasSubscribers: false, publish() {} };

/** A browser has no async context, so the value lasts only until the callback's first await. */
function scopedValue<T>(): ScopedValue<T> {
  let current: T | undefined;
  return {
    endsAtAwait: true,
    run(value, callback, argument) {
      const outer = current;
      current = value;
      try {
        return callback(argument);
      } finally {
        current = outer;
      }
    },
    getStore: () => current,
    disable() {},
  };
}

function timeout(callback: () => void, ms: number): () => void {
  const id = setTimeout(callback, ms);
  return () => clearTimeout(id);
}

export const host: Host = {
  afterMicrotasks: nextTask,
  nextTurn: () => new Promise((resolve) => nextTask(resolve)),
  setTimeout: timeout,
  setWatchdog: timeout,
  captureScope: () => NO_SCOPE,
  scopedValue,
  channel: () => NO_CHANNEL,
  warn: (message, code) => console.warn(`[${code}] ${message}`),
};
