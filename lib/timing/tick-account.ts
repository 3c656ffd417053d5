import type { ExactRate } from '../schedule/rate';
import { ROUNDING_MS, wholePeriods } from '../schedule/time';

/** What decides when ticks are due, if the deltas do not. */
export type TiedTo = 'origin' | 'lockstep' | undefined;

/**
 * The time that a simulation is owed, and the ticks that pay it. It checks nothing: `FixedTimestep`
 * is its public face, and a `GameLoop`'s frames use it directly.
 */
export class TickAccount {
  timeScale = 1;
  halted = false;
  fastForward = false;
  /** Time not yet simulated. It is kept in steps, so that a new rate keeps `alpha`. */
  owed = 0;
  /** Time given up, in ticks and parts of one. */
  dropped = 0;
  lastDeltaMs = 0;
  private onChange: (() => void) | undefined;
  /** Steps since the last frame that ticked. */
  private sinceTick = 0;

  constructor(
    public rate: ExactRate,
    private readonly maxTicksPerFrame: number,
    private readonly jitterMs: number,
    readonly tiedTo: TiedTo,
  ) {}

  setRate(rate: ExactRate): void {
    this.rate = rate;
    this.onChange?.();
  }

  setTimeScale(scale: number): void {
    this.timeScale = scale;
    this.onChange?.();
  }

  /** Calls `onChange` now, and whenever the rate or the time scale is set. */
  watch(onChange: () => void): void {
    this.onChange = onChange;
    onChange();
  }

  /** Adds a frame's time, and returns how many ticks to run. */
  advance(deltaMs: number): number {
    this.lastDeltaMs = deltaMs;
    if (this.halted) return 0;
    if (this.fastForward) return 1;

    const { periodMs } = this.rate;
    const steps = (deltaMs * this.timeScale) / periodMs;
    const owed = this.owed + steps;
    const due = wholePeriods(owed, periodMs);
    const wanted = this.jitterMs > 0 ? this.#evenTicks(owed, steps) : due;
    const ticks = Math.min(wanted, this.maxTicksPerFrame);
    this.owed = owed - ticks;
    this.sinceTick = ticks > 0 ? 0 : this.sinceTick + steps;
    if (wanted > ticks && due > ticks) {
      // One step stays owed, so that a long frame can be made up for by a short one.
      const part = owed - due;
      this.dropped += due - ticks - 1 + (part * periodMs > ROUNDING_MS ? part : 0);
      this.owed = 1;
    }
    return ticks;
  }

  advanceLockstep(deltaMs: number, ready: boolean): 0 | 1 {
    const { periodMs } = this.rate;
    this.lastDeltaMs = deltaMs;
    if (ready) {
      this.owed = Math.max(0, this.owed - 1);
      this.halted = false;
      return 1;
    }
    if (wholePeriods(this.owed, periodMs) > 0) this.halted = true;
    // Past one step, the renderer would draw a state that nobody has simulated.
    if (!this.halted) this.owed = Math.min(1, this.owed + deltaMs / periodMs);
    return 0;
  }

  /** Like `advance`, for a caller that knows the ticks that are due, and the time left over. */
  advanceBy(deltaMs: number, due: number, leftMs: number): number {
    this.lastDeltaMs = deltaMs;
    if (this.halted) return 0;
    const ticks = Math.min(due, this.maxTicksPerFrame);
    this.dropped += due - ticks;
    this.owed = leftMs / this.rate.periodMs;
    return ticks;
  }

  /** Gives up ticks that were handed out, but never ran. */
  drop(ticks: number): void {
    this.dropped += ticks;
  }

  /** Gives up the whole step that `advance` left owed, if it left one. */
  dropDebt(): void {
    const debt = wholePeriods(this.owed, this.rate.periodMs);
    this.owed -= debt;
    this.dropped += debt;
  }

  /** The render rate at which every frame runs `ticks` ticks. */
  renderFloor(ticks = this.maxTicksPerFrame): ExactRate {
    const { fps, periodMs, frames, spanMs } = this.rate;
    const steps = ticks / this.timeScale;
    return { fps: fps / steps, periodMs: periodMs * steps, frames, spanMs: spanMs * steps };
  }

  /**
   * Of the tick counts that noise leaves open, the one that keeps ticks evenly spaced. A tick can
   * so come up to `jitterMs` early or late, and the difference stays in the time that is owed.
   */
  #evenTicks(owed: number, steps: number): number {
    const { periodMs } = this.rate;
    const noise = Math.min(0.5, (this.jitterMs * this.timeScale) / periodMs);
    // A short frame ticks if it ends nearer to a step after the last tick than the next one will.
    const even = Math.round(steps) > 1 ? Math.round(steps) : +(this.sinceTick + 1.5 * steps >= 1);
    const fewest = wholePeriods(owed - noise, periodMs);
    return Math.max(fewest, Math.min(even, wholePeriods(owed + noise, periodMs)));
  }
}
