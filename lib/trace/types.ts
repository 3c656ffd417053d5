/// <reference lib="esnext.disposable" preserve="true" />

import type { MissCause } from '../schedule/frame';

export interface RecordOptions {
  /** The latest frames to keep, of all loops together. The default is 100,000. */
  maxFrames?: number | undefined;
  /** Runs V8's sampling profiler, so that culprits have a function. The default is false. */
  profile?: boolean | undefined;
}

/** A function of the program. `line` is where it is defined, from 1. */
export interface Site {
  function: string;
  file: string;
  line: number;
}

/** A kind of garbage collection, as in Node's performance entries. */
export type Collection = 'minor' | 'major' | 'incremental' | 'weak';

/** The ticks that a `GameLoop` ran in one frame. */
export interface Ticks {
  /** The number that `update` was given for the first of them. */
  tick: number;
  ticks: number;
}

/** The one thing that took most of a delay. With `profile`, it has the hottest function too. */
export type Culprit =
  /** The loop's own frame number `count`. It is `waiting` if most of that went to an `await`. */
  | ({ kind: 'work'; count?: number; waiting?: true } & Partial<Site> & Partial<Ticks>)
  /** Other loops' frames. It names the loop whose frame was longest, and that frame. */
  | ({ kind: 'loop'; name: string | undefined; loop: number; count?: number } & Partial<Site> &
      Partial<Ticks>)
  /** It is only `likely` if frames were slow while V8 was marking, and no profile shows why. */
  | { kind: 'gc'; collection: Collection; likely?: true }
  /** Any other JavaScript, or a blocking call. */
  | ({ kind: 'code' } & Partial<Site>)
  /** The thread did not run. `throttled` is there under a CPU quota, and `stopped` after SIGCONT. */
  | { kind: 'os'; throttled?: boolean; stopped?: true };

export interface Miss {
  name: string | undefined;
  /** Numbers the recording's loops from 1, which tells apart those with one name, or none. */
  loop: number;
  /** `count` and `time` are the frame's. */
  count: number;
  time: number;
  /** The first tick that the late frame ran, if it is a `GameLoop`'s and ran any. */
  tick?: number;
  /** How late the frame began, or, if its own work outlasted `leadMs`, how late it ended. */
  latenessMs: number;
  cause: MissCause;
  culprit: Culprit;
  /** How long the culprit took, which may include time before the frame was due. */
  culpritMs: number;
  /** The part of `culpritMs` that the thread spent waiting for a core, if that is notable. */
  coreWaitMs?: number;
}

export interface Recording {
  /** Final and idempotent. What was recorded can still be read and saved. */
  stop(): Promise<void>;
  /**
   * Those of the latest frames and the worst from before them, worst first. It holds the thread
   * while it reads the whole recording.
   */
  misses(): Miss[];
  /** What the recording lacks or has left out, and which loops are stuck. */
  notes(): string[];
  /** Saves what has been recorded so far, between frames, as .html, .json or .csv. */
  save(path: string | { href: string }): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
