export interface BackendInfo {
  backend: 'native' | 'js' | 'web';
  /** What tells the time. */
  clock: string;
  /** What a blocking wait sleeps on. */
  timer: string;
  /** What wakes the event loop. */
  waker: string;
  /** What the spin reads between checks of the clock. */
  spin: string;
  /** The tick that the OS claims for its timer while waits are active. */
  resolutionMs: number;
  /** The addon that was loaded, or null. */
  addonPath: string | null;
  /** Why the JavaScript back end is in use, or null. */
  fallbackReason: string | null;
}

export const PRIORITIES = ['normal', 'high', 'realtime'] as const;
export type ThreadPriority = (typeof PRIORITIES)[number];

export interface PriorityResult {
  requested: ThreadPriority;
  granted: ThreadPriority;
  /** What was refused and why, or null if the whole request was granted. */
  reason: string | null;
}

/** One thread's primitives. They hold no policy, and any sleep or wake may come early or late. */
export interface Backend {
  readonly now: () => number;
  /** Blocks until about `time`. */
  sleepUntil(time: number): void;
  /** Throws if this thread may not block. */
  checkBlocking?(): void;
  /** Whether the thread is that of a hidden page, where precision is worth no CPU. */
  isHidden?: (() => boolean) | undefined;
  /** Burns the CPU until `now()` has reached `time`, and returns that reading. */
  spinUntil(time: number): number;
  /** Sets the function that every wake calls. */
  onWake(listener: () => void): void;
  /**
   * Asks for one wake at `time`, on a later turn of the event loop. It replaces the last request.
   * A back end with `coreWaitMs` first wakes the thread at `decoyTime`, and calls nothing then.
   */
  wakeAt(time: number, decoyTime?: number): void;
  cancelWake(): void;
  /** Whether a requested wake keeps the event loop alive. */
  keepAlive(on: boolean): void;
  /** A running total of the time that the thread has waited for events, in the shape of Node's own. */
  readonly idle: { readonly idleTime: number };
  /** Whether the thread can sleep through a hold, and `idle` can show when one is needed. */
  readonly canHold: boolean;
  /**
   * Calls `listener` once, when the event loop has next run a batch of handlers, and wakes nothing
   * for that. A batch in which our own wake has come does not count. Returns what cancels the call.
   */
  afterBatch?: ((listener: () => void) => () => void) | undefined;
  /** A running total of the thread's waits for a core, where the OS keeps one and decoys help. */
  coreWaitMs?: (() => number) | undefined;
  /** Tries exactly this level. `reason` names whatever part of it was refused. */
  setPriority(level: ThreadPriority): { applied: boolean; reason: string | null };
  info(): BackendInfo;
}

/** A limit on CPU time. A process that uses it up is stopped until the next 100 ms period. */
export interface CpuQuota {
  readonly cores: number;
  /** A running total of this process's CPU time. */
  usedMs(): number;
  /** A running count of the times that anything under this quota was stopped. */
  throttles(): number;
}
