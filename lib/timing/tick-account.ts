import { DEFAULT_CATCH_UP_MS } from '../schedule/frame-schedule';
import type { ExactRate } from '../schedule/rate';
import { ROUNDING_MS, wholePeriods } from '../schedule/time';

/** Set in a `GameLoop` whose ticks go by an origin or by lockstep, and not by the deltas alone. */
export type TiedTo = 'origin' | 'lockstep' | undefined;

export type TickSettings = Pick<TickAccount, 'rate' | 'timeScale' | 'fastForward'>;

/** Covers timestamps in whole milliseconds, and ordinary scheduler noise. */
export const DEFAULT_JITTER_MS = 2;
/** By default even the slowest loop makes up for this many steps. */
const LEAST_DEFAULT_REACH = 5;

/**
 * The accumulator behind `FixedTimestep`: it adds up the time that has passed, and takes it out
 * again as ticks. A "step" is the length of one tick. It does not check its input, which
 * `FixedTimestep` has done.
 */
export class TickAccount {
  tiedTo: TiedTo;
  timeScale = 1;
  halted = false;
  fastForward = false;
  /** Time not yet simulated. It is kept in steps, so that a new rate keeps `alpha`. */
  owed = 0;
  /** Time given up, in ticks and parts of one. */
  dropped = 0;
  lastDeltaMs = 0;
  /** The bound on catching up, in steps. What is owed beyond it is dropped. */
  protected reach = NaN;
  /** The most ticks that a frame gets. */
  mostTicks = 1;
  protected defaultCatchUpMs = DEFAULT_CATCH_UP_MS;
  /** Steps since the last frame that ticked. */
  private sinceTick = 0;

  /** An undefined `maxCatchUpMs` stands for the default. */
  constructor(
    public rate: ExactRate,
    readonly maxTicksPerFrame: number,
    readonly maxCatchUpMs: number | undefined,
    protected jitterMs: number,
  ) {
    this.findReach();
  }

  change(settings: Partial<TickSettings>): void {
    Object.assign(this, settings);
    this.findReach();
  }

  /** Adds a frame's time, and returns how many ticks to run. */
  advance(deltaMs: number, most = this.mostTicks): number {
    this.lastDeltaMs = deltaMs;
    if (this.halted) return 0;
    if (this.fastForward) return 1;

    const { periodMs } = this.rate;
    const steps = (deltaMs * this.timeScale) / periodMs;
    const owed = this.owed + steps;
    const due = wholePeriods(owed, periodMs);
    const wanted = this.jitterMs > 0 ? this.#evenTicks(owed, steps) : due;
    const ticks = Math.min(wanted, most);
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

  /**
   * The frame rate at which each frame has `ticks` ticks. By default, the lowest that drops none.
   */
  renderFloor(ticks = Math.min(this.reach, this.maxTicksPerFrame)): ExactRate {
    const { fps, periodMs, frames, spanMs } = this.rate;
    const steps = ticks / this.timeScale;
    return { fps: fps / steps, periodMs: periodMs * steps, frames, spanMs: spanMs * steps };
  }

  protected findReach(): void {
    const { maxCatchUpMs } = this;
    const ms = maxCatchUpMs ?? this.defaultCatchUpMs;
    const steps = ms === Infinity ? ms : (ms * this.timeScale) / this.rate.periodMs;
    this.reach = Math.max(steps, maxCatchUpMs === undefined ? LEAST_DEFAULT_REACH : 1);
    this.mostTicks = this.wholeTicks(this.reach);
  }

  /**
   * Turns a bound in steps into whole ticks. It rounds up, so no time within the bound is dropped.
   */
  protected wholeTicks(steps: number): number {
    return Math.min(Math.ceil(steps - 1e-9), this.maxTicksPerFrame);
  }

  /**
   * When the time owed is within `jitterMs` of a whole number of steps, noise decides whether a
   * tick falls in this frame or the next. This picks the count that keeps ticks evenly spaced
   * instead. A tick can so come up to `jitterMs` early or late, and the difference stays in the
   * time owed.
   */
  #evenTicks(owed: number, steps: number): number {
    const { periodMs } = this.rate;
    const noise = Math.min(0.5, (this.jitterMs * this.timeScale) / periodMs);
    // A frame shorter than a step ticks if it ends nearer to one step after the last tick than the
    // next frame will.
    const even = Math.round(steps) > 1 ? Math.round(steps) : +(this.sinceTick + 1.5 * steps >= 1);
    const fewest = wholePeriods(owed - noise, periodMs);
    return Math.max(fewest, Math.min(even, wholePeriods(owed + noise, periodMs)));
  }
}
