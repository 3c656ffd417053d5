import type { Culprit } from '../types';

type Kind = Culprit['kind'];

/** When and how a recording was made. */
export interface Provenance {
  /** An ISO date. The default is the time of saving. */
  recordedAt?: string | undefined;
  /** The command that was recorded, as it would be typed. */
  command?: string | undefined;
}

/** All that the page of a recording shows. Its script sets every string as text, never as markup. */
export interface RecordingPageData extends Provenance {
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
