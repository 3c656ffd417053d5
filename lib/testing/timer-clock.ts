// A clock for tests that use fake timers. Every other clock of ours avoids the fakes. This one is
// meant to be driven by them, so it looks the global functions up at every use.

import { checkFunction, checkNumber } from '../base/check';
import { stateError } from '../base/errors';
import { MAX_TIMEOUT_MS } from '../platform/host-types';
import type { Clock, WaitHandle } from '../wait/clock';
import { systemClock } from '../wait/real-clock';

/** Long enough for the coarsest real clock to move. */
const PROBE_MS = 20;

/** node:test, and Vitest before version 3, fake `Date` but leave `performance` real. */
function now(): number {
  const onlyDateIsFake =
    ('isMock' in Date || 'clock' in Date) && !Object.hasOwn(performance, 'now');
  return onlyDateIsFake ? Date.now() : performance.now();
}

function sleepUntilSync(deadline: number): void {
  checkNumber('deadline', deadline);
  let movedAt = systemClock.now();
  for (let time = now(); time < deadline; ) {
    systemClock.sleepUntilSync(systemClock.now() + Math.min(deadline - time, PROBE_MS));
    const before = time;
    time = now();
    if (time !== before) movedAt = systemClock.now();
    else if (systemClock.now() - movedAt >= PROBE_MS) {
      throw stateError(
        'A blocking wait on timerClock would never end, because fake time cannot pass while the ' +
          'thread is blocked. Use a VirtualClock.',
      );
    }
  }
}

function schedule(deadline: number, callback: () => void): WaitHandle {
  checkNumber('deadline', deadline);
  checkFunction('callback', callback);
  // A timer can be cleared only by the family that set it, fake or real.
  const { setTimeout, clearTimeout } = globalThis;
  // In a browser it is a number.
  let timer: ReturnType<typeof setTimeout>;
  let keepsAlive = true;

  const set = (): void => {
    // Timers drop the fraction of a delay, and a real one can still come early.
    const delayMs = Math.min(Math.max(0, Math.ceil(deadline - now())), MAX_TIMEOUT_MS);
    timer = setTimeout(() => (now() < deadline ? set() : callback()), delayMs);
    if (!keepsAlive) keepAlive(false);
  };
  const keepAlive = (on: boolean): void => {
    keepsAlive = on;
    (timer as Partial<Pick<WaitHandle, 'ref' | 'unref'>>)[on ? 'ref' : 'unref']?.();
  };

  set();
  return {
    cancel: () => clearTimeout(timer),
    ref: () => keepAlive(true),
    unref: () => keepAlive(false),
  };
}

/** A `Clock` on the global `setTimeout` and `performance.now()`, which fake timers drive. */
export const timerClock: Clock = { now, sleepUntilSync, schedule };
