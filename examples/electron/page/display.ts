import { USUAL_REFRESH_HZ } from '../protocol';

const GAPS_TO_JUDGE = 30;
/** A rate within this share of the known one is the same display. The `SyncedClock` learns the rest. */
const SAME_RATE = 0.02;

/** Counts the display's refreshes from the times of animation frames, which can skip some. */
export class Display {
  hz = USUAL_REFRESH_HZ;
  /** The number of the latest refresh. */
  refresh = 0;
  #refreshedAt: number | undefined;
  #gapsMs: number[] = [];

  onAnimationFrame(time: number): void {
    const gapMs = time - (this.#refreshedAt ?? time);
    this.#refreshedAt = time;
    if (gapMs <= 0) return;
    this.refresh += Math.round((gapMs * this.hz) / 1000);
    if (this.#gapsMs.push(gapMs) === GAPS_TO_JUDGE) this.#judgeRate(this.#gapsMs.splice(0));
  }

  /** The display's own time, at a `performance.now()` time soon after the latest refresh. */
  timeAt(pageTime: number): number {
    return (this.refresh * 1000) / this.hz + pageTime - (this.#refreshedAt ?? pageTime);
  }

  #judgeRate(gapsMs: number[]): void {
    // The shorter gaps skipped no refresh. Their mean undoes the browser's rounding of times.
    const shortMs = gapsMs.sort((a, b) => a - b)[Math.floor(gapsMs.length / 4)] as number;
    const single = gapsMs.filter((ms) => Math.abs(ms - shortMs) < shortMs / 4);
    const hz = (1000 * single.length) / single.reduce((sum, ms) => sum + ms);
    if (Math.abs(hz / this.hz - 1) > SAME_RATE) this.hz = Math.max(1, Math.round(hz));
  }
}
