// Uses async hooks to see the file requests and real timers that a test's code may be awaiting, so
// that a virtual clock can stand still until they are done.

import { createHook, executionAsyncResource } from 'node:async_hooks';
import type { RealWork } from '../host-types';
import { realTimeout } from './real-timers';

/** Requests to the file system and to DNS. Unlike a socket or a child process, each soon ends. */
const REQUEST = /^(FSReq|(FileHandle)?CloseReq|GetAddrInfoReq)/i;

/** Node has no public way to ask a timer how long it is, or whether it is over. */
interface Timeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
}

let settingUnwatched = false;

/** A timeout that no watcher counts as work. Returns what cancels it. */
export function unwatchedTimeout(callback: () => void, ms: number): () => void {
  settingUnwatched = true;
  const cancel = realTimeout(callback, ms, true);
  settingUnwatched = false;
  return cancel;
}

/** The pause is not watched, or two watchers would each wait for the other's pauses for ever. */
function pause(): Promise<void> {
  return new Promise((resolve) => unwatchedTimeout(resolve, 1));
}

function hasAnyRequest(): boolean {
  return process.getActiveResourcesInfo().some((name) => REQUEST.test(name));
}

export function watchRealWork(longestMs: number): RealWork {
  const timeouts = new Set<Timeout>();
  /** The async ids of the watched requests that have not called back. */
  const requests = new Set<number>();
  // Work that is begun from an unwatched timer belongs to some loop in the background. That never
  // ends, so we must not wait for it.
  let afterOtherTimer = false;
  // The same goes for the request that follows an unwatched one.
  let afterOtherRequest = false;

  const hook = createHook({
    init(id, type, _trigger, resource) {
      if (type === 'PROMISE' || afterOtherTimer || settingUnwatched) return;
      if (type === 'Timeout') timeouts.add(resource as Timeout);
      else if (!afterOtherRequest && REQUEST.test(type)) requests.add(id);
    },
    before(id) {
      const resource = executionAsyncResource();
      // A promise's reaction or a `nextTick` callback continues the last real callback, so it
      // changes neither flag.
      if ('then' in resource || ('callback' in resource && 'args' in resource)) return;
      afterOtherTimer = '_idleTimeout' in resource && !timeouts.has(resource as Timeout);
      afterOtherRequest = !requests.delete(id) && REQUEST.test(resource.constructor?.name);
    },
  }).enable();

  return {
    hasTimer() {
      for (const timeout of timeouts) {
        const { _destroyed, _repeat, _idleTimeout } = timeout;
        if (!_destroyed && !_repeat && _idleTimeout < longestMs && timeout.hasRef()) return true;
        timeouts.delete(timeout);
      }
      return false;
    },
    // A request that is refused for its arguments is never sent, and so never calls back.
    hasRequest: () => requests.size > 0 && hasAnyRequest(),
    hasAnyRequest,
    restart() {
      if (timeouts.size > 0) timeouts.clear();
      if (requests.size > 0) requests.clear();
    },
    pause,
    close: () => void hook.disable(),
  };
}
