/**
 * What a loop tells its callback about one frame. Times are in milliseconds on the loop's clock.
 */
export interface Frame {
  /**
   * The number of this frame's deadline, counted in periods. It jumps when deadlines are skipped.
   */
  slot: number;
  /** How many frames have been delivered, this one included. */
  count: number;
  /** When this frame was due. */
  deadline: number;
  /** When the wait for this frame really ended. */
  time: number;
  /** The measured time since the last frame's `time`. */
  deltaMs: number;
  /**
   * This frame's deadline minus the last frame's. It has no jitter, so advance a simulation by
   * this.
   */
  stepMs: number;
  /**
   * How late the frame began. It is measured from the earliest deadline that had not been served,
   * so a stall shows in full even if slots were skipped.
   */
  latenessMs: number;
  /** How many slots were dropped just before this one. */
  skipped: number;
  /**
   * How many more slots are already due. It is above 0 only while `'catch-up'` works off a backlog.
   */
  behind: number;
  /** Why the frame was late, or null if it was on time. */
  miss: MissCause | null;
  /** How long before `deadline` it was planned to start. */
  leadMs: number;
}

/** A frame of `history()`. */
export interface RecordedFrame extends Frame {
  /** How long its own work took. A frame has none while it runs, or if its clock jumped in it. */
  workMs?: number;
}

/**
 * Why a frame was late.
 *
 * - `'overrun'`: the loop's own work ran past the deadline.
 * - `'blocked'`: the thread was busy with other code.
 * - `'wake'`: the OS woke the thread late.
 */
export type MissCause = 'overrun' | 'blocked' | 'wake';

/**
 * A loop's own record of a frame. Users are given a copy, so nothing that they change reaches the
 * statistics.
 */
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

/** The fields are listed one by one, because that is several times faster than a spread here. */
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
