// All that the portable code needs of Node besides a Backend, bound once.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { channel } from 'node:diagnostics_channel';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import type { Host } from './types';

const { nextTick } = process;
const settled = Promise.resolve();

export const host: Host = {
  // A tick that a microtask queues runs after all the other microtasks.
  afterMicrotasks: (callback) => void settled.then(() => nextTick(callback)),
  nextTurn: () => new Promise((resolve) => setImmediate(resolve)),
  setTimeout(callback, ms) {
    const timeout = setTimeout(callback, ms);
    return () => clearTimeout(timeout);
  },
  captureScope: (name) => new AsyncResource(name),
  scopedValue: () => new AsyncLocalStorage(),
  channel,
  warn: (message, code) => process.emitWarning(message, { code }),
};
