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
}

/** Own work ran long, the thread was busy elsewhere, or the OS woke the thread late. */
export type MissCause = 'overrun' | 'blocked' | 'wake';

export function blankFrame(): Frame {
  return {
    slot: 0,
    count: 0,
    deadline: 0,
    time: 0,
    deltaMs: 0,
    stepMs: 0,
    latenessMs: 0,
    skipped: 0,
    behind: 0,
  };
}

/** A frame released later than this after its deadline is a miss. */
export function missThresholdMs(periodMs: number): number {
  return Math.min(1, periodMs / 4);
}

/** Spelt out, because that is several times faster than `Object.assign` or a spread here. */
export function copyFrame(frame: Readonly<Frame>, copy = blankFrame()): Frame {
  copy.slot = frame.slot;
  copy.count = frame.count;
  copy.deadline = frame.deadline;
  copy.time = frame.time;
  copy.deltaMs = frame.deltaMs;
  copy.stepMs = frame.stepMs;
  copy.latenessMs = frame.latenessMs;
  copy.skipped = frame.skipped;
  copy.behind = frame.behind;
  return copy;
}
