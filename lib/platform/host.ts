// Node's `Host`. A browser gets lib/platform/web/host.ts instead.

import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { channel } from 'node:diagnostics_channel';
import type { Host } from './host-types';
import { realImmediate, realNextTick, realTimeout } from './node/real-timers';
import { unwatchedTimeout, watchRealWork } from './node/real-work';

const settled = Promise.resolve();

/** Jest asks a resource for `hasRef()`, and reports one that has none as an open handle. */
class WaitScope extends AsyncResource {
  readonly #wait: { readonly keepsAlive: boolean };

  constructor(name: string, wait: { readonly keepsAlive: boolean }) {
    super(name);
    this.#wait = wait;
  }

  hasRef(): boolean {
    // An `init` hook can ask before the constructor has got to the field.
    return #wait in this ? this.#wait.keepsAlive : true;
  }
}

export const host: Host = {
  // A tick that a microtask queues runs after all the other microtasks.
  afterMicrotasks: (callback) => void settled.then(() => realNextTick(callback)),
  nextTurn: () => new Promise((resolve) => realImmediate(resolve)),
  setTimeout: (callback, ms) => realTimeout(callback, ms, true),
  setWatchdog: unwatchedTimeout,
  captureScope: (name, wait) => new WaitScope(name, wait),
  throwInDomain: (error) =>
    realNextTick(() => {
      throw error;
    }),
  scopedValue: () => new AsyncLocalStorage(),
  tracksEveryFrame: Boolean(process.versions.bun),
  channel,
  warn: (message, code) => process.emitWarning(message, { code }),
  watchRealWork,
};
