// Sees the files and real timers that a test's code may be awaiting.

import { createHook, executionAsyncResource } from 'node:async_hooks';
import { realTimeout } from './real-timers';
import type { RealWork } from './types';

/** Requests to the file system and to DNS. Unlike a socket or a child process, each soon ends. */
const REQUEST = /^(FSReq|CloseReq|GetAddrInfoReq)/;

/** Node has no public way to ask a timer how long it is, or whether it is over. */
interface Timeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
}

/** Two watchers that counted each other's pauses would wait for each other. */
let settingPause = false;

function pause(): Promise<void> {
  return new Promise((resolve) => {
    settingPause = true;
    realTimeout(resolve, 1, true);
    settingPause = false;
  });
}

export function watchRealWork(longestMs: number): RealWork {
  const timeouts = new Set<Timeout>();
  // A timer that an unwatched timer sets belongs to some loop in the background, which never ends.
  let inBackground = false;

  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type === 'Timeout' && !inBackground && !settingPause) timeouts.add(resource as Timeout);
    },
    before() {
      const resource = executionAsyncResource();
      // A promise's reaction goes on with whatever called back last.
      if ('then' in resource) return;
      inBackground = '_idleTimeout' in resource && !timeouts.has(resource as Timeout);
    },
  }).enable();

  return {
    pending() {
      for (const timeout of timeouts) {
        const { _destroyed, _repeat, _idleTimeout } = timeout;
        if (!_destroyed && !_repeat && _idleTimeout < longestMs && timeout.hasRef()) {
          return 'a real timer';
        }
        timeouts.delete(timeout);
      }
      const reading = process.getActiveResourcesInfo().some((name) => REQUEST.test(name));
      return reading ? 'a file or a DNS lookup' : undefined;
    },
    pause,
    close: () => void hook.disable(),
  };
}
