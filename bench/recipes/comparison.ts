import type { Verdict } from '../compare/targets';

export interface Section {
  /** What was run, and whether on real or simulated time. */
  title: string;
  /** The first row is the head. */
  table: string[][];
  verdicts: Verdict[];
}

/** Each comparison's file exports one of these as `compare`. */
export type Comparison = () => Promise<Section[]>;
