// A back end stands between the policy in lib/wait and a thread's clock and timers. There are four:
// the native addon, plain JavaScript in Node, a browser, and the scripted OS in sim/.

/** What `backendInfo()` returns: the means that this thread really uses to keep time. */
export interface BackendInfo {
  /** `'native'` is the addon, `'js'` the fallback in plain JavaScript, and `'web'` a browser. */
  backend: 'native' | 'js' | 'web';
  /** The name of the clock that `now()` reads. */
  clock: string;
  /** The name of the timer that a blocking wait sleeps on. */
  timer: string;
  /** The name of the mechanism that wakes the event loop for an async wait. */
  waker: string;
  /** What the spin reads between checks of the clock. */
  spin: string;
  /** The tick that the OS claims for its timer while waits are active. */
  resolutionMs: number;
  /** The path of the addon that was loaded, or null. */
  addonPath: string | null;
  /** Why the JavaScript back end is in use, or null. */
  fallbackReason: string | null;
}

export const PRIORITIES = ['normal', 'high', 'realtime'] as const;
export type ThreadPriority = (typeof PRIORITIES)[number];

/** What `setThreadPriority()` returns. */
export interface PriorityResult {
  requested: ThreadPriority;
  /** The level that the thread now has. It can be lower than the one requested. */
  granted: ThreadPriority;
  /** What was refused and why, or null if the whole request was granted. */
  reason: string | null;
}

/**
 * One thread's clock and timers. A back end makes no decisions, and any of its sleeps or wakes may
 * end early or late.
 */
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
  /**
   * `idleTime` is a running total of the time that the thread has waited for events. It has this
   * shape so that Node's `performance.nodeTiming` can be used as it is.
   */
  readonly idle: { readonly idleTime: number };
  /** Whether the thread can sleep through a hold, and `idle` can show when one is needed. */
  readonly canHold: boolean;
  /**
   * Calls `listener` once, when the event loop has next run a batch of handlers, and wakes nothing
   * for that. A batch in which our own wake has come does not count. Returns what cancels the call.
   */
  afterBatch?: ((listener: () => void) => () => void) | undefined;
  /** Whether a wake comes as one of a batch's handlers, and so before the immediates. */
  readonly wakesInBatch?: boolean;
  /** A running total of the thread's waits for a core, where the OS keeps one and decoys help. */
  coreWaitMs?: (() => number) | undefined;
  /** Tries this level and no lower one. `reason` names whatever part of the request was refused. */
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
