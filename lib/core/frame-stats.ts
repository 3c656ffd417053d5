import { checkNumber, checkOptions } from './check';
import { blankFrame, type MissCause, missThresholdMs } from './frame';
import { checkWindow, FrameLog, type Stats } from './frame-log';
import { parsePeriod } from './rate';

export interface FrameStatsOptions {
  /** The target period. Without one there is no jitter to report. */
  periodMs?: number;
  /** Frames kept for percentiles. The default is 4096. */
  window?: number;
}

/** The limiter's statistics, for any other loop. */
export class FrameStats {
  readonly #periodMs: number;
  #log: FrameLog;
  #frame = blankFrame();

  constructor(options: FrameStatsOptions = {}) {
    const { periodMs, window } = checkOptions(options, ['periodMs', 'window']);
    this.#periodMs = periodMs === undefined ? Infinity : parsePeriod('periodMs', periodMs).periodMs;
    this.#log = new FrameLog(checkWindow('window', window));
  }

  /** Records a frame that began at `time`. With a `deadline`, lateness and misses count too. */
  record(time: number, deadline?: number): void {
    const frame = this.#frame;
    const first = frame.count === 0;
    checkNumber('time', time, first ? undefined : frame.time);
    const latenessMs = deadline === undefined ? NaN : time - checkNumber('deadline', deadline);

    let miss: MissCause | undefined;
    if (latenessMs > missThresholdMs(this.#periodMs)) {
      // From outside a loop, the only visible overrun is a last frame that began too late.
      miss = !first && time - frame.time <= latenessMs ? 'overrun' : 'wake';
    }
    frame.slot = frame.count++;
    frame.deltaMs = frame.stepMs = first ? 0 : time - frame.time;
    frame.time = frame.deadline = time;
    frame.latenessMs = latenessMs;
    this.#log.add(frame, this.#periodMs, miss);
  }

  stats(): Stats {
    return this.#log.stats();
  }

  /** Forgets every frame. Call it after a pause, so that the pause is in no interval. */
  reset(): void {
    this.#log = new FrameLog(this.#log.capacity);
    this.#frame = blankFrame();
  }
}
