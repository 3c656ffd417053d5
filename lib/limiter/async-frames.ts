import { type ErrorHandler, guardedCall } from '../callbacks/guarded-call';
import { host } from '../host';
import type { ScopedValue } from '../host/types';
import type { Frame } from '../schedule/frame';

/** How long `stop()` waits for a frame that was not tracked, and so may itself be the caller. */
const UNTRACKED_WAIT_MS = 500;

/** Before Node 24 this slows every promise in the process, so it is on only while it has users. */
let current: ScopedValue<FrameInFlight> | undefined;
let trackers = 0;

/**
 * Runs a callback that returns promises, one frame at a time. It lets `stop()` wait for the frame in
 * flight, unless that frame is itself waiting for the caller.
 */
export class AsyncFrames {
  #tracking = false;
  #closed = false;
  #inFlight: FrameInFlight | undefined;

  /** `next` ends a frame, and returns the time. */
  constructor(
    private readonly callback: (frame: Frame) => unknown,
    private readonly fail: ErrorHandler<Frame>,
    private readonly next: () => number,
  ) {}

  /** Returns the time if the frame is over. */
  run(frame: Frame): number | undefined {
    current ??= host.scopedValue();
    if (!this.#tracking) trackers += 1;
    this.#tracking = true;
    const inFlight = new FrameInFlight();
    this.#inFlight = inFlight;
    const pending = guardedCall(() => inFlight.track(this.callback, frame), frame, this.fail);
    if (!pending) return this.#endFrame();
    this.await(pending);
    return undefined;
  }

  /** Ends the frame when `pending` resolves. */
  await(pending: Promise<unknown>): void {
    this.#inFlight ??= new FrameInFlight();
    this.#inFlight.done = pending.then(() => void this.#endFrame());
  }

  drain(): Promise<void> | undefined {
    return this.#inFlight?.drain();
  }

  /** No frame will follow. */
  close(): void {
    this.#closed = true;
    if (!this.#tracking || this.#inFlight) return;
    this.#tracking = false;
    if (--trackers === 0) current?.disable();
  }

  #endFrame(): number {
    this.#inFlight?.end();
    this.#inFlight = undefined;
    if (this.#closed) this.close();
    return this.next();
  }
}

class FrameInFlight {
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
