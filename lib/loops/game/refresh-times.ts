import { DeltaSmoother } from '../../timing/delta-smoother';
import { DEFAULT_JITTER_MS, type TickAccount } from '../../timing/tick-account';
import type { Timeline } from '../../wait/timeline';

/** A timestamp that is further than this from the real time is stale, or on another scale. */
const MAX_LAG_MS = 50;
/** Frames are in step with the ticks if each has a whole number of them, to within this. */
const IN_STEP = 0.02;

/**
 * Works out when the refresh behind each animation frame happened, on the loop's clock. The
 * callback comes a varying time after the refresh, which would make the game's steps uneven. So the
 * game is given the clock's time less `lagMs`. An error in one frame's lag is undone by the next
 * frame, and never builds up.
 */
export class RefreshTimes {
  /** How long before the latest animation frame its refresh was, on the loop's clock. */
  lagMs = 0;

  readonly #timeline: Timeline;
  readonly #smoother = new DeltaSmoother();
  /** How far the smoothed time is behind the timestamps. */
  #carryMs = 0;
  #last = { stamp: NaN, realTime: NaN, clockTime: NaN, jumps: NaN, realLagMs: NaN };

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
  }

  /** Takes an animation frame with the timestamp `stamp`, which came at `realTime`. */
  add(stamp: number, realTime: number): void {
    const last = this.#last;
    const { jumps, gaps } = this.#timeline;
    const deltaMs = stamp - last.stamp || 0;
    const stepMs = this.#smoother.next(deltaMs);
    this.#carryMs += deltaMs - stepMs;

    const passedMs = realTime - last.realTime;
    const ageMs = realTime - stamp;
    // If the timestamps are not on our clock's scale, the lag can only be carried on from the last
    // frame.
    let realLagMs = last.realLagMs + passedMs - stepMs;
    if (Math.abs(ageMs) <= MAX_LAG_MS) realLagMs = ageMs + this.#carryMs;
    else if (!(Math.abs(realLagMs) <= MAX_LAG_MS)) realLagMs = 0;

    const clockTime = this.#timeline.now();
    const speed = (clockTime - last.clockTime) / passedMs;
    if (this.#timeline === gaps.timeline) this.lagMs = realLagMs;
    else if (jumps === last.jumps && Number.isFinite(speed)) this.lagMs = realLagMs * speed;
    this.#last = { stamp, realTime, clockTime, jumps, realLagMs };
  }

  /**
   * The `jitterMs` for the game's account. Allowing for jitter keeps the ticks even, but puts a
   * small error into `alpha`. Once the steps are smoothed, that is worth it only if every frame
   * should have the same number of ticks.
   */
  jitterFor({ rate, timeScale }: TickAccount): number {
    const { refreshRate } = this.#smoother;
    if (refreshRate === null) return DEFAULT_JITTER_MS;
    const ticks = (rate.fps * timeScale) / refreshRate;
    return Math.abs(ticks - Math.max(1, Math.round(ticks))) < IN_STEP ? DEFAULT_JITTER_MS : 0;
  }
}
