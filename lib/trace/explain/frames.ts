import { MISS_MS, type MissCause } from '../../schedule/frame';
import {
  END,
  type Evidence,
  FRAME,
  type Loop,
  MISSES,
  REAL_TIME,
  START,
  ticksAt,
} from '../evidence';
import type { Rows } from '../ring';
import { blame, type Stretch, type Verdict } from './blame';
import { ROWS_PER_STEP, type Steps, ThreadTime, threadTimes, Wanted } from './thread-time';

export interface Explanation extends Verdict {
  cause: MissCause;
  /** See `Miss`. */
  latenessMs: number;
  /** When the frame should have begun, or ended, and when it did, in the base's time. */
  delay: Stretch;
}

type Columns = Record<Exclude<keyof typeof FRAME, 'miss' | 'lastTick'>, number>;

export interface ExplainedFrame extends Stretch, Columns {
  loop: Loop;
  /** The first tick that it ran, if it is a `GameLoop`'s and ran any. */
  tick: number | undefined;
  miss: Explanation | undefined;
}

/** Its `miss` is left for an `Explainer` to fill in. */
export function frameAt(frames: Rows<Loop>, row: number): ExplainedFrame {
  return {
    loop: frames.tag(row),
    start: frames.get(row, START),
    end: frames.get(row, END),
    scale: frames.get(row, FRAME.scale),
    slot: frames.get(row, FRAME.slot),
    count: frames.get(row, FRAME.count),
    deadline: frames.get(row, FRAME.deadline),
    time: frames.get(row, FRAME.time),
    deltaMs: frames.get(row, FRAME.deltaMs),
    latenessMs: frames.get(row, FRAME.latenessMs),
    skipped: frames.get(row, FRAME.skipped),
    leadMs: frames.get(row, FRAME.leadMs),
    workMs: frames.get(row, FRAME.workMs),
    periodMs: frames.get(row, FRAME.periodMs),
    tick: ticksAt(frames, row)?.tick,
    ticks: frames.get(row, FRAME.ticks),
    miss: undefined,
  };
}

/** A frame that was late, or ran long, needs the evidence since the frame before it began. */
function addWanted(
  wanted: Map<number, Wanted>,
  frames: Rows<Loop>,
  from: number,
  to: number,
): void {
  for (let row = from; row < to; row++) {
    const periodMs = frames.get(row, FRAME.periodMs);
    const ranLong = periodMs > 0 && frames.get(row, FRAME.workMs) > periodMs;
    if (!ranLong && !frames.get(row, FRAME.miss)) continue;
    const { base } = frames.tag(row);
    const backMs = Math.max(frames.get(row, FRAME.deltaMs), frames.get(row, FRAME.latenessMs) || 0);
    const since = frames.get(row, START) - backMs * frames.get(row, FRAME.scale);
    if (!wanted.has(base)) wanted.set(base, new Wanted());
    wanted.get(base)?.add(since - MISS_MS, frames.get(row, END));
  }
}

/** Finds the culprits of the frames in some rows. */
export class Explainer {
  private constructor(
    private readonly evidence: Evidence,
    private readonly frames: Rows<Loop>,
    private readonly times: Map<number, ThreadTime>,
  ) {}

  static *of(evidence: Evidence, frames: Rows<Loop>, from: number, to: number): Steps<Explainer> {
    const wanted = new Map<number, Wanted>();
    for (let row = from; row < to; row += ROWS_PER_STEP) {
      addWanted(wanted, frames, row, Math.min(to, row + ROWS_PER_STEP));
      yield;
    }
    return new Explainer(evidence, frames, yield* threadTimes(evidence, wanted));
  }

  /** `before` is the same loop's frame before. */
  frameAt(row: number, before: ExplainedFrame | undefined): ExplainedFrame {
    const frame = frameAt(this.frames, row);
    const cause = MISSES[this.frames.get(row, FRAME.miss)];
    if (cause) frame.miss = explain(frame, cause, before, ...this.#contextOf(frame));
    return frame;
  }

  /** A loop's last frame can run far past the next deadline, with no later frame to show it. */
  overrunOfLast(frame: ExplainedFrame): Explanation | undefined {
    const { periodMs, workMs, leadMs, miss } = frame;
    if (!(periodMs > 0 && workMs - periodMs > MISS_MS) || (leadMs > 0 && miss)) return undefined;
    return explainEnd(frame, workMs - periodMs, ...this.#contextOf(frame));
  }

  #contextOf({ loop: { base } }: ExplainedFrame): [ThreadTime, real: Evidence | undefined] {
    const time = this.times.get(base) ?? new ThreadTime(0, 0);
    return [time, base === REAL_TIME ? this.evidence : undefined];
  }
}

/** Yields each kept frame with its culprit, and `undefined` where the caller may take a break. */
export function* explainFrames(evidence: Evidence): Generator<ExplainedFrame | undefined> {
  const { frames } = evidence;
  const explainer = yield* Explainer.of(evidence, frames, 0, frames.length);
  const latest = new Map<Loop, ExplainedFrame>();
  for (let row = 0; row < frames.length; row++) {
    const frame = explainer.frameAt(row, latest.get(frames.tag(row)));
    latest.set(frame.loop, frame);
    yield frame;
  }
}

/** Spelt out, because a spread here would take most of the time that a miss costs. */
function explanation(
  { culprit, culpritMs, other, partly, coreWaitMs }: Verdict,
  cause: MissCause,
  latenessMs: number,
  delay: Stretch,
): Explanation {
  return { culprit, culpritMs, other, partly, coreWaitMs, cause, latenessMs, delay };
}

/** For a frame whose own work ended `lateMs` too late. */
function explainEnd(
  { loop, start, scale, workMs, tick, ticks, end: frameEnd }: ExplainedFrame,
  lateMs: number,
  time: ThreadTime,
  real: Evidence | undefined,
): Explanation {
  const work = { start, end: start + workMs * scale, tick, ticks };
  const delay = { start: Math.max(start, work.end - lateMs * scale), end: work.end };
  const verdict = blame({ ...delay, loop, work, frameEnd }, time, real);
  return explanation(verdict, 'overrun', lateMs, delay);
}

function explain(
  frame: ExplainedFrame,
  cause: MissCause,
  before: ExplainedFrame | undefined,
  time: ThreadTime,
  real: Evidence | undefined,
): Explanation {
  const { loop, start, scale, leadMs, workMs, latenessMs, end: frameEnd } = frame;

  if (cause === 'overrun' && leadMs > 0 && workMs - leadMs > latenessMs) {
    return explainEnd(frame, frame.time + workMs - frame.deadline, time, real);
  }

  const delay = { start: start - latenessMs * scale, end: start };
  // A frame that is catching up is late for the same reason as the frame that fell behind.
  if (before?.miss && delay.start < before.start && latenessMs < before.latenessMs) {
    return explanation(before.miss, cause, latenessMs, delay);
  }
  // The frame before is too old to have been kept, but an overrun was its doing.
  const work = before ?? (cause === 'overrun' ? delay : undefined);
  const since = Math.max(delay.start, before?.start ?? -Infinity);
  const verdict = blame({ start: since, end: start, loop, work, frameEnd }, time, real);
  return explanation(verdict, cause, latenessMs, delay);
}
