import type { MissCause } from '../../core/frame';
import { END, type Evidence, FRAME, type Loop, MISSES, REAL_TIME, START } from '../evidence';
import type { Miss } from '../types';
import { blame, type Stretch, type Verdict } from './blame';
import { ThreadTime, threadTimes } from './thread-time';

export interface Explanation extends Verdict {
  cause: MissCause;
  /** See `Miss`. */
  latenessMs: number;
  /** When the frame should have begun, or ended, and when it did, in the base's time. */
  delay: Stretch;
}

type Columns = Record<Exclude<keyof typeof FRAME, 'miss'>, number>;

export interface ExplainedFrame extends Stretch, Columns {
  loop: Loop;
  miss: Explanation | undefined;
}

/** Yields each frame with its culprit, and `undefined` wherever the caller may take a break. */
export function* explainFrames(evidence: Evidence): Generator<ExplainedFrame | undefined> {
  const { frames } = evidence;
  const times = yield* threadTimes(evidence);
  const latest = new Map<Loop, ExplainedFrame>();
  for (let row = 0; row < frames.length; row++) {
    const frame: ExplainedFrame = {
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
      miss: undefined,
    };
    const cause = MISSES[frames.get(row, FRAME.miss)];
    if (cause) {
      const { base } = frame.loop;
      const time = times.get(base) ?? new ThreadTime(0, 0);
      const real = base === REAL_TIME ? evidence : undefined;
      frame.miss = explain(frame, cause, latest.get(frame.loop), time, real);
    }
    latest.set(frame.loop, frame);
    yield frame;
  }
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
    const lateMs = frame.time + workMs - frame.deadline;
    const work = { start, end: start + workMs * scale };
    const delay = { start: Math.max(start, work.end - lateMs * scale), end: work.end };
    const verdict = blame({ ...delay, loop, work, frameEnd }, time, real);
    return { ...verdict, cause, latenessMs: lateMs, delay };
  }

  const delay = { start: start - latenessMs * scale, end: start };
  // A frame that is catching up is late for the same reason as the frame that fell behind.
  if (before?.miss && delay.start < before.start && latenessMs < before.latenessMs) {
    return { ...before.miss, cause, latenessMs, delay };
  }
  // The frame before is too old to have been kept, but an overrun was its doing.
  const work = before ?? (cause === 'overrun' ? delay : undefined);
  const newDelay = { start: Math.max(delay.start, before?.start ?? -Infinity), end: start };
  const verdict = blame({ ...newDelay, loop, work, frameEnd }, time, real);
  return { ...verdict, cause, latenessMs, delay };
}

/** Worst first. */
export function missesOf(evidence: Evidence): Miss[] {
  const misses: Miss[] = [];
  for (const frame of explainFrames(evidence)) {
    if (!frame?.miss) continue;
    const { loop, count, time } = frame;
    const { latenessMs, cause, culprit, culpritMs } = frame.miss;
    misses.push({
      name: loop.name,
      loop: loop.id,
      count,
      time,
      latenessMs,
      cause,
      culprit,
      culpritMs,
    });
  }
  return misses.sort((a, b) => b.latenessMs - a.latenessMs);
}
