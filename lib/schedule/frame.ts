export interface Frame {
  /** Place on the grid; jumps when slots are skipped. */
  slot: number;
  /** Frames delivered, from 1. */
  count: number;
  /** When this slot was due. */
  deadline: number;
  /** When the frame was released. */
  time: number;
  /** Measured time since the last release. */
  deltaMs: number;
  /** `deadline` minus the last deadline. It is free of jitter, so simulate with this. */
  stepMs: number;
  /** `time` minus the first deadline not yet served, so that skipping hides no stall. */
  latenessMs: number;
  /** Slots dropped just before this one. */
  skipped: number;
  /** Slots still due after this one. */
  behind: number;
  /** Why the frame was late, or null. */
  miss: MissCause | null;
  /** How long before `deadline` it was planned to start. */
  leadMs: number;
}

/** A frame of `history()`. */
export interface RecordedFrame extends Frame {
  /** How long its own work took. A frame has none while it runs, or if its clock jumped in it. */
  workMs?: number;
}

/** Own work ran long, the thread was busy elsewhere, or the OS woke the thread late. */
export type MissCause = 'overrun' | 'blocked' | 'wake';

/** A loop's own record of a frame, safe from what a user does to theirs. */
export interface FrameRecord extends Frame {
  /**
   * The interval that jitter is measured against: a period, less any growth of the lead. It is 0 for
   * an uncapped frame, which has neither jitter nor lateness, and Infinity where only the period is
   * unknown. A frame with no deadline has a lateness of NaN.
   */
  plannedMs: number;
  spunMs: number;
  /** NaN until the work has ended, and for good if the clock jumped before that. */
  workMs: number;
}

/**
 * Here and elsewhere on a frame's path, a time that is not yet known starts as NaN. V8 would
 * take a 0 for an integer field, and at the first fraction rebuild every such object and recompile.
 */
export function blankRecord(): FrameRecord {
  return {
    slot: 0,
    count: 0,
    deadline: NaN,
    time: NaN,
    deltaMs: NaN,
    stepMs: NaN,
    latenessMs: NaN,
    skipped: 0,
    behind: 0,
    miss: null,
    leadMs: 0,
    plannedMs: NaN,
    spunMs: NaN,
    workMs: NaN,
  };
}

/** A frame is a miss if it is released later than either of these: a time, and a share of a period. */
export const MISS_MS = 1;
export const MISS_SHARE = 0.25;

/** Spelt out, because that is several times faster than a spread here. */
export function copyFrame(frame: Readonly<Frame>): Frame {
  return {
    slot: frame.slot,
    count: frame.count,
    deadline: frame.deadline,
    time: frame.time,
    deltaMs: frame.deltaMs,
    stepMs: frame.stepMs,
    latenessMs: frame.latenessMs,
    skipped: frame.skipped,
    behind: frame.behind,
    miss: frame.miss,
    leadMs: frame.leadMs,
  };
}
