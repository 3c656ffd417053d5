import { checkNumber, checkOptions } from '../base/check';
import { blankRecord, MISS_MS, MISS_SHARE } from '../schedule/frame';
import { parsePeriod } from '../schedule/rate';
import { MAX_STEP_BACK_MS } from '../schedule/time';
import { checkWindow, FrameLog } from './frame-log';
import type { Stats } from './stats';

export interface FrameStatsOptions {
  /** The period that the loop aims for. Without one there is no jitter to report. */
  periodMs?: number | undefined;
  /** How many of the latest frames the percentiles cover. The default is 4096. */
  window?: number | undefined;
}

/**
 * Gives any loop of your own the statistics that a `FrameLimiter` has. Call `record()` as each
 * frame begins.
 */
export class FrameStats {
  readonly #periodMs: number;
  #log: FrameLog;
  #frame = blankRecord();
  /** The last time as it was given, which can lie before that of `#frame`. */
  #lastTime = 0;

  constructor(options: FrameStatsOptions = {}) {
    const { periodMs, window } = checkOptions(options, ['periodMs', 'window']);
    this.#periodMs = periodMs === undefined ? Infinity : parsePeriod('periodMs', periodMs).periodMs;
    this.#log = new FrameLog(checkWindow('window', window));
  }

  get [Symbol.toStringTag](): string {
    return 'FrameStats';
  }

  /**
   * Records a frame that began at `time`. With a `deadline`, lateness and misses count too. A time
   * before the last counts as the last. If two in a row are over 100 ms before it, the clock is taken
   * to have been set back, and the intervals go on from there.
   */
  record(time: number, deadline?: number): void {
    const frame = this.#frame;
    const first = frame.count === 0;
    checkNumber('time', time);
    const latenessMs = deadline === undefined ? NaN : time - checkNumber('deadline', deadline);

    if (Math.max(time, this.#lastTime) < frame.time - MAX_STEP_BACK_MS) frame.time = this.#lastTime;
    this.#lastTime = time;
    const deltaMs = first ? 0 : Math.max(0, time - frame.time);
    frame.miss = null;
    if (latenessMs > Math.min(MISS_MS, this.#periodMs * MISS_SHARE)) {
      // We cannot see the loop's work. So a miss counts as an overrun only if the last frame began
      // after this one's deadline.
      frame.miss = !first && deltaMs <= latenessMs ? 'overrun' : 'wake';
    }
    frame.slot = frame.count++;
    frame.deltaMs = frame.stepMs = deltaMs;
    frame.time = frame.deadline = first ? time : Math.max(time, frame.time);
    frame.latenessMs = latenessMs;
    frame.plannedMs = this.#periodMs;
    this.#log.add(frame);
  }

  /** The statistics of the frames that have been recorded. */
  stats(): Stats {
    return this.#log.stats();
  }

  /** Forgets every frame. Call it after a pause, so that the pause is in no interval. */
  reset(): void {
    this.#log = new FrameLog(this.#log.capacity);
    this.#frame = blankRecord();
  }
}
