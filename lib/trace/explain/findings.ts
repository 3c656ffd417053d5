// What is known of a whole run. Every time here is since the run's first frame.

import type { Loop, Stuck } from '../evidence';
import type { Culprit, Site } from '../types';
import type { Harm, NearFrame } from './stalls';

interface Counts {
  frames: number;
  misses: number;
  skipped: number;
  droppedTicks: number;
}

export interface Totals extends Counts {
  loops: number;
  durationMs: number;
  /** The latest frames, which are kept one by one, and when the first of them began. */
  keptFrames: number;
  keptFromMs: number;
}

export interface LoopSummary extends Counts {
  loop: Loop;
  label: string;
  /** For how long its work kept some frame waiting. */
  causedMs: number;
  /** A `GameLoop`'s ticks in a second, or any other loop's frames. */
  rate: number;
  /** Of the frame time, the lateness and the work of its kept frames. It may have none. */
  p99sMs: number[];
}

/** All the stalls of one function, or else of one loop's work, or else of one kind. */
export interface CulpritGroup extends Harm {
  key: string | Loop;
  kind: Culprit['kind'];
  words: string;
  site: Site | undefined;
  costly: boolean;
  worstMs: number;
  worstAtMs: number;
  /** As in "frame 4 of room was 34 ms late: its own work took 44 ms in frame 3". */
  worstWords: string;
}

/** The worst of some frames that were late together, for one reason. */
export interface Incident {
  loop: Loop;
  label: string;
  count: number;
  tick: number | undefined;
  atMs: number;
  latenessMs: number;
  costly: boolean;
  kind: Culprit['kind'];
  culprit: Culprit;
  /** The loop whose work is to blame, if one is. */
  guilty: Loop | undefined;
  /** The key of its culprit's group. */
  group: CulpritGroup['key'];
  culpritMs: number;
  words: string;
  frames: number;
  /** Whether it is among the latest frames. */
  kept: boolean;
  around: ({ atMs: number } & Omit<NearFrame, 'start'>)[];
}

/** Each list has the worst first. */
export interface Findings {
  totals: Totals;
  stuck: (Stuck & { label: string })[];
  culprits: CulpritGroup[];
  incidents: Incident[];
  loops: LoopSummary[];
  notes: string[];
}
