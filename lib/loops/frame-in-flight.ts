// `stop()` waits for the async frame that is in progress. But if that frame is itself awaiting the
// `stop()`, the two would wait for each other for ever. So `stop()` has to find out which frame, if
// any, its caller belongs to.
//
// A "tracked" frame runs in an async context of ours, so every call from it is recognised. Two
// kinds of frame are untracked: one whose callback has not returned a promise lately, and every
// frame in a browser. A call from those is recognised only if the engine's stack trace leads from
// `stop()` back to the frame.

import { host } from '../platform/host';
import type { ScopedValue } from '../platform/host-types';

/** After this long, a `stop()` that may be in a deadlock says so. */
const WARN_AFTER_MS = 1000;

/**
 * The async context that holds the current frame. Before Node 24 it slows every promise in the
 * process, so it is on only while some loop needs it. It stays on between that loop's frames,
 * because switching it would add about 70 µs to each one.
 */
let context: ScopedValue<FrameInFlight> | undefined;
let trackers = 0;

/** The frames in flight that are not tracked, by the name under which a stack trace shows each. */
const untracked = new Map<string, FrameInFlight>();
let namesGiven = 0;

/** Call it before the first frame, which would otherwise wait for the runtime to load its hooks. */
export function loadTracking(): void {
  if (context) return;
  context = host.scopedValue();
  const stopTracking = startTracking();
  new FrameInFlight().track(() => {}, undefined);
  stopTracking();
}

/** Keeps the async context on, until the function that it returns is called. */
export function startTracking(): () => void {
  trackers += 1;
  return () => {
    if (--trackers === 0) context?.disable();
  };
}

/** One frame of a callback that returns promises. */
export class FrameInFlight {
  /** Resolves at the end of the frame. It is set once the callback has returned its promise. */
  #done: Promise<void> | undefined;
  #tracked = false;
  #over = false;
  /**
   * Frames that may be waiting for this one: the one that started its loop, and any that stop it.
   */
  #waiters: FrameInFlight[] = [];

  /** Runs the callback so that a `stop()` can tell whether it comes from inside. */
  track<F>(callback: (frame: F) => unknown, frame: F): unknown {
    const scoped = context as ScopedValue<FrameInFlight>;
    this.#tracked = !scoped.endsAtAwait;
    this.#addWaiter(scoped.getStore());
    return scoped.run(this, callback, frame);
  }

  /** Calls `onDone` when `pending`, the frame's promise, resolves. */
  follow(pending: Promise<unknown>, onDone: () => void): void {
    if (this.#tracked) {
      this.#done = pending.then(onDone);
      return;
    }
    // The frame is awaited by a function with a unique name, which `frameThatAwaits` looks for.
    const name = `framePacerFrame${++namesGiven}`;
    const named = {
      async [name]() {
        await pending;
        untracked.delete(name);
        onDone();
      },
    };
    untracked.set(name, this);
    this.#done = named[name]?.();
  }

  /**
   * Timers and loops that the frame started keep this object alive through their async context. So
   * it lets go of all that it refers to, or a chain of old frames would stay in memory.
   */
  end(): void {
    this.#over = true;
    this.#done = undefined;
    this.#waiters = [];
  }

  /** Resolves once the frame is done, or at once where waiting for that would be a deadlock. */
  async drain(): Promise<void> {
    const done = this.#done;
    if (!done || !this.#admit(context?.getStore())) return;
    if (untracked.size > 0) {
      // The stack trace shows the caller only once the caller is awaiting us, so we let it get
      // there.
      await new Promise<void>((resolve) => host.afterMicrotasks(resolve));
      if (!this.#admit(frameThatAwaits())) return;
    }
    if (!this.#tracked && !this.#over) {
      await new Promise<void>((resolve) => {
        done.finally(host.setWatchdog(resolve, WARN_AFTER_MS)).then(resolve, resolve);
      });
      if (this.#over || !this.#admit(frameThatAwaits())) return;
      host.warn(
        'stop() is still waiting for a frame. If that frame is itself waiting for stop(), neither ' +
          'will ever end: there, call stop() without awaiting it.',
        'FRAME_PACER_STOP_WAITING',
      );
    }
    await done;
  }

  /**
   * Notes that `caller` waits for this frame. Returns false instead if that would be a deadlock.
   */
  #admit(caller: FrameInFlight | undefined): boolean {
    if (caller && this.#waitsFor(caller)) return false;
    this.#addWaiter(caller);
    return true;
  }

  #addWaiter(frame: FrameInFlight | undefined): void {
    if (frame && !frame.#over && !this.#over) this.#waiters.push(frame);
  }

  #waitsFor(frame: FrameInFlight): boolean {
    // A set's loop also visits what is added on the way.
    const reached = new Set([frame]);
    for (const each of reached) for (const waiter of each.#waiters) reached.add(waiter);
    return reached.has(this);
  }
}

/**
 * The untracked frame that is waiting for the async function in progress. V8's stack traces go on
 * through whatever awaits a function, for as long as each promise has only one thing waiting for
 * it.
 */
function frameThatAwaits(): FrameInFlight | undefined {
  const limit: unknown = Reflect.get(Error, 'stackTraceLimit');
  Reflect.set(Error, 'stackTraceLimit', Infinity);
  const trace = new Error();
  Reflect.set(Error, 'stackTraceLimit', limit);
  return untracked.get(/framePacerFrame\d+/.exec(String(trace.stack))?.[0] ?? '');
}
