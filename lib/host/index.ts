// All that the portable code needs of Node besides a Backend, bound once.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { channel } from 'node:diagnostics_channel';
import { realImmediate, realNextTick, realTimeout } from './real-timers';
import { watchRealWork } from './real-work';
import type { Host } from './types';

const settled = Promise.resolve();

export const host: Host = {
  // A tick that a microtask queues runs after all the other microtasks.
  afterMicrotasks: (callback) => void settled.then(() => realNextTick(callback)),
  nextTurn: () => new Promise((resolve) => realImmediate(resolve)),
  setTimeout: (callback, ms) => realTimeout(callback, ms, true),
  captureScope: (name) => new AsyncResource(name),
  scopedValue: () => new AsyncLocalStorage(),
  channel,
  warn: (message, code) => process.emitWarning(message, { code }),
  watchRealWork,
};
