// A host gives portable code the services of its runtime, other than precise timing: microtasks,
// coarse timers, async context and diagnostics channels. There is one for Node and one for
// browsers. A test runner's fake timers affect neither.

/** The longest delay that a host's `setTimeout` takes. It turns a longer one into almost none. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** The async context in which something was started. */
export interface Scope {
  asyncId?(): number;
  /** Tells tools that watch for open handles that no call will follow. Call it once at most. */
  emitDestroy?(): void;
  runInAsyncScope<This, Argument, Result>(
    callback: (this: This, argument: Argument) => Result,
    self: This,
    argument: Argument,
  ): Result;
}

/** A value that follows a call through its awaits, as in an `AsyncLocalStorage`. */
export interface ScopedValue<T> {
  /** True where the runtime can follow it only as far as the first await. */
  readonly endsAtAwait?: boolean;
  run<Argument, Result>(
    value: T,
    callback: (argument: Argument) => Result,
    argument: Argument,
  ): Result;
  getStore(): T | undefined;
  /**
   * Stops following the value until the next `run`, because following it slows down every promise.
   */
  disable(): void;
}

/** What we use of a channel of `node:diagnostics_channel`. */
export interface Channel {
  readonly hasSubscribers: boolean;
  publish(message: unknown): void;
}

/**
 * Watches the real I/O and timers that a test's code begins, so that a virtual clock can wait for
 * them.
 */
export interface RealWork {
  /** Whether a timeout that was set under watch has yet to fire. */
  hasTimer(): boolean;
  /** Whether a request to the file system or to DNS that was made under watch is in progress. */
  hasRequest(): boolean;
  /** Whether any such request is in progress, whoever made it. */
  hasAnyRequest(): boolean;
  /**
   * Treats all that is now in progress as background work, and watches only what begins from now
   * on.
   */
  restart(): void;
  /** Resolves after about a millisecond, by a timer that no watcher counts as work. */
  pause(): Promise<void>;
  close(): void;
}

/** What the portable code needs of its runtime. All of it runs on real time. */
export interface Host {
  /** Calls back once the pending microtasks have run, and those that they queue. */
  afterMicrotasks(callback: () => void): void;
  /** Resolves on a later turn of the event loop. */
  nextTurn(): Promise<void>;
  /** A coarse timer that keeps the process alive. Returns what cancels it. */
  setTimeout(callback: () => void, ms: number): () => void;
  /** The same, but a virtual clock does not take it for work that a frame is waiting for. */
  setWatchdog(callback: () => void, ms: number): () => void;
  /** Captures the present async context. Tools that list open handles show it under `name`. */
  captureScope(name: string, wait: { readonly keepsAlive: boolean }): Scope;
  /**
   * Raises an error as uncaught, in such a way that the current `domain` can catch it. An error
   * that is thrown in a microtask would bypass the domain.
   */
  throwInDomain?(error: unknown): void;
  scopedValue<T>(): ScopedValue<T>;
  /**
   * True if a scoped value should be set for every frame. That is so in Bun, where it is cheap, and
   * where async stack traces cannot tell which frame is calling.
   */
  readonly tracksEveryFrame?: boolean;
  channel(name: string): Channel;
  warn(message: string, code: string): void;
  /** Watches I/O requests, and new timers shorter than `longestMs`, in a host that can see them. */
  watchRealWork?(longestMs: number): RealWork;
}
