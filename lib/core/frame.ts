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
  /** Why the frame was late, or null. Every frame that a loop hands out has it. */
  miss?: MissCause | null;
  /** How long before `deadline` it was planned to start. Every frame that a loop hands out has it. */
  leadMs?: number;
}

/** A frame as a loop hands it out. */
export type ReleasedFrame = Required<Frame>;

/** A frame of `history()`. */
export interface RecordedFrame extends ReleasedFrame {
  /** How long its own work took. A frame that is still running has none. */
  workMs?: number;
}

/** Own work ran long, the thread was busy elsewhere, or the OS woke the thread late. */
export type MissCause = 'overrun' | 'blocked' | 'wake';

/**
 * Here and elsewhere on a frame's path, a time that is not yet known starts as NaN. V8 would take a
 * 0 for an integer field, and at the first fraction rebuild every such object and recompile its code.
 */
export function blankFrame(): ReleasedFrame {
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
  };
}

/** A frame released later than this after its deadline is a miss. */
export function missThresholdMs(periodMs: number): number {
  return Math.min(1, periodMs / 4);
}

/** Spelt out, because that is several times faster than a spread here. */
export function copyFrame(frame: Readonly<ReleasedFrame>): ReleasedFrame {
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
