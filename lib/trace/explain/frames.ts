import { MISS_MS, type MissCause } from '../../schedule/frame';
import { END, type Evidence, FRAME, type Loop, MISSES, START, ticksAt } from '../evidence';
import type { Rows } from '../ring';
import { blame, type Verdict } from './blame';
import type { Stretch } from './spans';
import { ThreadTime } from './thread-time';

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

/** Reads a row as an object. Its `miss` is left for an `Explainer` to fill in. */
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
    idleMs: frames.get(row, FRAME.idleMs),
    droppedTicks: frames.get(row, FRAME.droppedTicks),
    tick: ticksAt(frames, row)?.tick,
    ticks: frames.get(row, FRAME.ticks),
    miss: undefined,
  };
}

/** Finds the culprits of a thread's frames. `times` comes from `ThreadTime.byBase`. */
export class Explainer {
  constructor(
    private readonly evidence: Evidence,
    private readonly times: Map<number, ThreadTime>,
  ) {}

  /** `before` is the same loop's frame before. */
  frameAt(frames: Rows<Loop>, row: number, before: ExplainedFrame | undefined): ExplainedFrame {
    const frame = frameAt(frames, row);
    const cause = MISSES[frames.get(row, FRAME.miss)];
    if (cause) frame.miss = this.#explain(frame, cause, before);
    return frame;
  }

  /** A loop's last frame can run far past the next deadline, with no later frame to show it. */
  overrunOfLast(frame: ExplainedFrame): Explanation | undefined {
    const { periodMs, workMs, leadMs, miss } = frame;
    if (!(periodMs > 0 && workMs - periodMs > MISS_MS) || (leadMs > 0 && miss)) return undefined;
    return this.#explainEnd(frame, workMs - periodMs);
  }

  #explain(frame: ExplainedFrame, cause: MissCause, before?: ExplainedFrame): Explanation {
    const { loop, start, scale, leadMs, workMs, latenessMs, end: frameEnd } = frame;
    if (cause === 'overrun' && leadMs > 0 && workMs - leadMs > latenessMs) {
      return this.#explainEnd(frame, frame.time + workMs - frame.deadline);
    }
    const delay = { start: start - latenessMs * scale, end: start };
    // A frame that is catching up is late for the same reason as the frame that fell behind.
    // A `GameLoop` catches up by running many ticks in one frame, which may then overrun.
    const ranBacklog = cause === 'overrun' && before && before.skipped > 0 && before.ticks > 1;
    const isBehind = before && (delay.start < before.start || ranBacklog);
    if (isBehind && before.miss && latenessMs < before.latenessMs) {
      return explanation(before.miss, cause, latenessMs, delay);
    }
    // If the previous frame is no longer kept, an overrun still shows that it took all the delay.
    const work = before ?? (cause === 'overrun' ? delay : undefined);
    const since = Math.max(delay.start, before?.start ?? -Infinity);
    const verdict = blame({ start: since, end: start, loop, work, frameEnd }, this.#timeOf(loop));
    return explanation(verdict, cause, latenessMs, delay);
  }

  /** For a frame whose own work ended `lateMs` too late. */
  #explainEnd(frame: ExplainedFrame, lateMs: number): Explanation {
    const { loop, start, scale, workMs, end: frameEnd } = frame;
    const work = { ...frame, end: start + workMs * scale };
    const delay = { start: Math.max(start, work.end - lateMs * scale), end: work.end };
    const verdict = blame({ ...delay, loop, work, frameEnd }, this.#timeOf(loop));
    return explanation(verdict, 'overrun', lateMs, delay);
  }

  #timeOf({ base }: Loop): ThreadTime {
    return this.times.get(base) ?? new ThreadTime(this.evidence, false);
  }
}

/** Yields each kept frame with its culprit, and `undefined` where the caller may take a break. */
export function* explainFrames(evidence: Evidence): Generator<ExplainedFrame | undefined> {
  const { frames } = evidence;
  const explainer = new Explainer(evidence, yield* ThreadTime.byBase(evidence));
  const latest = new Map<Loop, ExplainedFrame>();
  for (let row = 0; row < frames.length; row++) {
    const frame = explainer.frameAt(frames, row, latest.get(frames.tag(row)));
    latest.set(frame.loop, frame);
    yield frame;
  }
}

/** The fields are copied one by one, because a spread would take most of the time for a miss. */
function explanation(
  { culprit, culpritMs, other, partly, coreWaitMs, awaitedMs }: Verdict,
  cause: MissCause,
  latenessMs: number,
  delay: Stretch,
): Explanation {
  return { culprit, culpritMs, other, partly, coreWaitMs, awaitedMs, cause, latenessMs, delay };
}
