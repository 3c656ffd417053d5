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

/** A value that follows a call through its awaits. */
export interface ScopedValue<T> {
  /** True where the runtime can follow it only as far as the first await. */
  readonly endsAtAwait?: boolean;
  run<Argument, Result>(
    value: T,
    callback: (argument: Argument) => Result,
    argument: Argument,
  ): Result;
  getStore(): T | undefined;
  /** Ends the cost of following it, until the next `run`. */
  disable(): void;
}

export interface Channel {
  readonly hasSubscribers: boolean;
  publish(message: unknown): void;
}

export interface RealWork {
  /** Whether a timeout that was set under watch has yet to fire. */
  hasTimer(): boolean;
  /** Whether a request to the file system or to DNS that was made under watch is in progress. */
  hasRequest(): boolean;
  /** Whether any such request is in progress, whoever made it. */
  hasAnyRequest(): boolean;
  /** Takes all that is in progress for background work, and watches what begins from now on. */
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
  captureScope(name: string, wait: { readonly keepsAlive: boolean }): Scope;
  /** Raises an error as uncaught, where the current `domain` can take it. A microtask's escapes. */
  throwInDomain?(error: unknown): void;
  scopedValue<T>(): ScopedValue<T>;
  /** True where a scoped value is cheap, and stack traces cannot take its place, as in Bun. */
  readonly tracksEveryFrame?: boolean;
  channel(name: string): Channel;
  warn(message: string, code: string): void;
  /** Watches I/O requests, and new timers shorter than `longestMs`, in a host that can see them. */
  watchRealWork?(longestMs: number): RealWork;
}
