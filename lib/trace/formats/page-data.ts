import type { Culprit } from '../types';

type Kind = Culprit['kind'];

/** When and how a recording was made. */
export interface Provenance {
  /** An ISO date. The default is the time of saving. */
  recordedAt?: string | undefined;
  /** The command that was recorded, as it would be typed. */
  command?: string | undefined;
}

/** A page holds many of these, so they are arrays. Times are since the run's first frame. */
export type FrameRow = [
  /** An index into `loops`. It is -1, as `culprit` is, for one that a very long run has forgotten. */
  loop: number,
  count: number,
  tick: number | null,
  atMs: number,
  deltaMs: number,
  latenessMs: number,
  workMs: number,
  /** Only for a miss: indexes into `culprits` and `reasons`. */
  culprit?: number,
  reason?: number,
];

export type Reason = [kind: Kind, words: string];

export interface PageCulprit {
  kind: Kind;
  words: string;
  /** The whole path and the line, if the profiler named a function. */
  place: string | undefined;
  isProfiler: boolean;
  /** Of the whole run. */
  misses: number;
  totalMs: number;
  worstMs: number;
}

/** All that the page of a recording shows. Its script sets every string as text, never as markup. */
export interface RecordingPageData extends Provenance {
  heading: string;
  silences: string[];
  notes: string[];
  /** Whether the profiler saw any function. */
  profiled: boolean;
  durationMs: number;
  /** Before this, there are only the worst misses and the frames around them. */
  keptFromMs: number;
  /** The chart joins two frames of a loop if their counts are at most this far apart. */
  longestStep: number;
  /** Largest delay first. */
  culprits: PageCulprit[];
  loopHeadings: string[];
  /** The cells of each loop, from its label on. The loop that caused most delay is first. */
  loops: string[][];
  frames: FrameRow[];
  reasons: Reason[];
}
