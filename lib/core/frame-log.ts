import { checkInteger } from './check';
import type { Frame, MissCause, RecordedFrame } from './frame';
import { FrameWindow } from './frame-window';
import type { Counts, Stats } from './stats';
import { summarizeInPlace } from './summary';

export type { Stats };

const DEFAULT_WINDOW = 4096;
/** Room for the columns of one `stats()`, shared by all logs. */
let scratch: Float64Array | undefined;

export function checkWindow(name: string, value: unknown = DEFAULT_WINDOW): number {
  return checkInteger(name, value, 1, 10_000_000);
}

/** Counts frames, keeps the latest, and turns them into statistics. */
export class FrameLog {
  private readonly window: FrameWindow;
  private readonly misses = { overrun: 0, blocked: 0, wake: 0 };
  private frameCount = 0;
  private skipped = 0;

  constructor(readonly capacity: number) {
    this.window = new FrameWindow(capacity);
  }

  /**
   * `plannedMs` is the interval that jitter is measured against. It is 0 for an uncapped frame,
   * which has neither jitter nor lateness, and Infinity where only the period is unknown. A frame
   * with no deadline has a lateness of NaN.
   */
  add(frame: Readonly<Frame>, plannedMs: number, miss?: MissCause | null, spunMs = 0): void {
    this.frameCount += 1;
    this.skipped += frame.skipped;
    if (miss) this.misses[miss] += 1;
    this.window.add(frame, plannedMs, miss ?? null, spunMs);
  }

  /** Ends the latest frame's work. `overran` makes a miss of a frame that was added as none. */
  finish(workMs: number, overran = false): void {
    if (this.frameCount === 0) return;
    if (overran) this.misses.overrun += 1;
    this.window.finish(workMs, overran);
  }

  counts(): Counts {
    const { overrun, blocked, wake } = this.misses;
    return { frames: this.frameCount, skipped: this.skipped, misses: { overrun, blocked, wake } };
  }

  history(): RecordedFrame[] {
    return this.window.frames();
  }

  stats(): Required<Stats> {
    const { size } = this.window;
    scratch ??= new Float64Array(4 * DEFAULT_WINDOW);
    const columns = this.window.columns(
      size <= DEFAULT_WINDOW ? scratch : new Float64Array(4 * size),
    );
    const frameTimeMs = summarizeInPlace(columns.frameTimes);
    return {
      ...this.counts(),
      fps: toFps(frameTimeMs?.mean),
      low1Fps: toFps(frameTimeMs?.p99),
      lowPoint1Fps: toFps(frameTimeMs?.p999),
      spinShare: columns.spinShare,
      jitterMs: summarizeInPlace(columns.jitters),
      latenessMs: summarizeInPlace(columns.latenesses),
      frameTimeMs,
      workMs: summarizeInPlace(columns.works),
    };
  }
}

function toFps(frameTimeMs: number | undefined): number | null {
  return frameTimeMs ? 1000 / frameTimeMs : null;
}
