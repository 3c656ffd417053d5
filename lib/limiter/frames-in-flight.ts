// Lets `stop()` wait for an async frame, unless that frame is itself waiting for the caller.

import { host } from '../host';
import type { ScopedValue } from '../host/types';

/** How long `stop()` waits for a frame that was not tracked, and so may itself be the caller. */
const UNTRACKED_WAIT_MS = 500;

/** Before Node 24 this slows every promise in the process, so it is on only while it has users. */
let current: ScopedValue<FrameInFlight> | undefined;
let trackers = 0;

export function beginTracking(): void {
  current ??= host.scopedValue();
  trackers += 1;
}

export function endTracking(): void {
  if (--trackers === 0) current?.disable();
}

export class FrameInFlight {
  /** Undefined until the callback has returned its promise. */
  done: Promise<void> | undefined;
  #tracked = false;
  #over = false;
  /** The frames that wait for this one: that in which its loop began, and those that stop it. */
  #waiters: FrameInFlight[] = [];

  /** Runs the callback so that a `stop()` can tell whether it comes from inside. */
  track<F>(callback: (frame: F) => unknown, frame: F): unknown {
    const scoped = current as ScopedValue<FrameInFlight>;
    this.#tracked = !scoped.endsAtAwait;
    this.#addWaiter(scoped.getStore());
    return scoped.run(this, callback, frame);
  }

  end(): void {
    this.#over = true;
    this.#waiters = [];
  }

  /** Resolves once the frame is done, or at once where waiting for that would be a deadlock. */
  drain(): Promise<void> {
    const { done } = this;
    const caller = current?.getStore();
    if (!done || (caller && this.#waitsFor(caller))) return Promise.resolve();
    this.#addWaiter(caller);
    if (this.#tracked) return done;
    return new Promise((resolve) => {
      const cancel = host.setTimeout(resolve, UNTRACKED_WAIT_MS);
      done.then(cancel).then(resolve);
    });
  }

  #addWaiter(frame: FrameInFlight | undefined): void {
    if (frame && !frame.#over) this.#waiters.push(frame);
  }

  #waitsFor(frame: FrameInFlight): boolean {
    // A set's loop also visits what is added on the way.
    const reached = new Set([frame]);
    for (const each of reached) for (const waiter of each.#waiters) reached.add(waiter);
    return reached.has(this);
  }
}
