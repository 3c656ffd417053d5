import type { Lead } from '../explain/lead';
import type { Culprit } from '../types';

type Kind = Culprit['kind'];

/** When and how a recording was made. */
export interface Provenance {
  /** An ISO date. The default is the time of saving. */
  recordedAt?: string | undefined;
  /** The command that was recorded, as it would be typed. */
  command?: string | undefined;
}

/** A page holds many of these, so they are arrays. One frame can have more than one row. */
export type FrameRow = [
  /** An index into `loops`. It is -1, as `culprit` is, for one that a very long run has forgotten. */
  loop: number,
  count: number,
  tick: number | null,
  /** Since the run's first frame. */
  atMs: number,
  deltaMs: number,
  latenessMs: number,
  workMs: number,
  /** Only for a miss. */
  blame?: Blame,
];

/** `culprit` is an index into `culprits`. The last two name the guilty frame, if there is one. */
export type Blame = [culprit: number, kind: Kind, words: string, loop?: number, count?: number];

export interface PageCulprit {
  kind: Kind;
  words: string;
  /** The whole path and the line, if the profiler named a function. */
  place: string | undefined;
  /** What helps. A culprit whose delays cost nothing has none. */
  advice: string | undefined;
  /** Of the whole run. */
  misses: number;
  totalMs: number;
  worstMs: number;
}

/** All that the page of a recording shows. Its script sets every string as text, never as markup. */
export interface RecordingPageData extends Provenance {
  lead: Lead[];
  heading: string;
  notes: string[];
  durationMs: number;
  /** The chart joins two frames of a loop if their counts are at most this far apart. */
  longestStep: number;
  /** The worst is first. */
  culprits: PageCulprit[];
  loopHeadings: string[];
  /** The loop that caused most delay is first. Before `keptFromMs`, only its worst stalls are kept. */
  loops: { cells: string[]; keptFromMs: number }[];
  frames: FrameRow[];
}
