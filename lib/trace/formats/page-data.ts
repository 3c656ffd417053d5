import type { Culprit } from '../types';

type Kind = Culprit['kind'];

/** All that the page of a recording shows. Its script sets every string as text, never as markup. */
export interface RecordingPageData {
  heading: string;
  notes: string[];
  /** Worst first. The cells are the loop, the tick, the lateness and the reason. */
  incidents: { kind: Kind; seconds: number; cells: string[] }[];
  loopHeadings: string[];
  loops: {
    cells: string[];
    missCount: number;
    missesByKind: Record<Kind, number>;
    /** Seconds since the first frame, and frame time in ms. */
    points: [x: number, y: number][];
    /** The worst of each kind in each stretch of time. */
    misses: { x: number; y: number; kind: Kind; text: string }[];
  }[];
}
