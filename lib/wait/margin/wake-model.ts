import { estimateMargin } from './margin-estimate';

export const MOST_SAMPLES = 512;
/** Samples are kept for this long, which bounds how long a bad spell can matter. */
const WINDOW_MS = 1500;
/** At least this many samples are kept, however old they are, so that a slow loop has enough. */
const FEWEST_KEPT = 30;
const FEWEST_TO_JUDGE = 16;
export const UPDATE_EVERY_MS = 200;
/** The margin on top of the tick before anything is known. It covers most wakes of a cloud VM. */
const INITIAL_MS = 0.25;

// A loop whose period is nearly a whole number of ticks meets the tick at only a few phases. Its
// overshoots then look shorter than the tick, and the margin would shrink too far. Three rules
// prevent that.
/**
 * First, overshoots that reach this share of the tick that the OS claims confirm the claim, and the
 * margin covers the whole tick.
 */
const CONFIRMING_SHARE = 0.85;
/**
 * Second, three late wakes within this many sleeps set a floor under the margin, no higher than the
 * claimed tick.
 */
const RUN_SLEEPS = 16;
/**
 * Third, if the margin is cut by at least this much and the next few wakes are all late, the old
 * margin becomes a floor, whatever the OS claims.
 */
const LEAST_CUT_MS = 0.08;
const WAKES_AFTER_CUT = 5;
/** A floor lasts for this many sleeps. */
const FLOOR_SLEEPS = 4000;
/**
 * A noisy spell that follows a cut by chance looks like a tick, but does not come back with the next
 * cut. So the third rule's floor lasts only this long, unless another ended within twice this.
 */
const TRIAL_SLEEPS = 150;

/**
 * What one timer really does: how far its sleeps overshoot, and so how far ahead of a deadline to
 * wake. The tick that the OS claims is only a first guess.
 */
export class WakeModel {
  /** The margin that covers this timer's overshoots. */
  marginMs = NaN;
  /** The timer's tick, as far as we know it. It is 0 unless the timer is coarse. */
  tickMs = NaN;
  /** `learn` must be called before more than this many new sleeps have ended. */
  room = FEWEST_TO_JUDGE;

  private readonly claimedTickMs: number;
  /** The tick to assume while there are too few samples, unless they contradict it. */
  private believedTickMs: number;
  private readonly overshoots = new Float64Array(MOST_SAMPLES);
  private readonly sorted = new Float64Array(MOST_SAMPLES);
  private count = 0;
  /** How many sleeps it has been given in all. */
  private sleeps = 0;
  private countAtUpdate = 0;
  private updatedAt = -Infinity;
  private run = { began: -Infinity, wakes: 0, leastMs: 0 };
  private cut = { fromMs: 0, atSleep: -Infinity, lateWakes: 0 };
  private floor = { ms: 0, ends: -Infinity };

  constructor(claimedTickMs: number) {
    this.claimedTickMs = this.believedTickMs = claimedTickMs;
    this.assume(claimedTickMs);
  }

  /** False while the margin is only a guess. */
  get isMeasured(): boolean {
    return this.count >= FEWEST_TO_JUDGE;
  }

  /** Takes in the overshoots of the sleeps since the last call. */
  learn(now: number, overshoots: Float64Array): void {
    this.overshoots.set(overshoots, this.count);
    this.count += overshoots.length;
    this.sleeps += overshoots.length;
    const fresh = this.count - this.countAtUpdate;
    const due = now >= this.updatedAt + UPDATE_EVERY_MS || fresh >= MOST_SAMPLES / 4;
    if (due && fresh > 0 && this.isMeasured) this.update(now, fresh);
    this.room = (this.isMeasured ? MOST_SAMPLES : FEWEST_TO_JUDGE) - this.count;
  }

  /** Starts again with a small margin, to find out whether the timer is still as coarse as it was. */
  doubt(): void {
    this.believedTickMs = Math.max(this.tickMs, this.marginMs - INITIAL_MS);
    this.count = this.countAtUpdate = 0;
    this.floor.ends = -Infinity;
    this.room = FEWEST_TO_JUDGE;
    this.assume(0);
  }

  /**
   * Reacts at once to an overshoot beyond the margin. `nth` counts the sleeps since the last call
   * of `learn`, this one included.
   */
  wokeLate(overshootMs: number, nth: number): void {
    if (this.count + nth < FEWEST_TO_JUDGE) {
      if (overshootMs > this.believedTickMs / 8) this.assume(this.believedTickMs);
      return;
    }
    const { run, cut } = this;
    const sleeps = this.sleeps + nth;
    // The first sleep after a cut may have been planned before it.
    if (++cut.lateWakes === WAKES_AFTER_CUT && sleeps - cut.atSleep <= WAKES_AFTER_CUT + 1) {
      const isRepeat = sleeps - this.floor.ends < 2 * TRIAL_SLEEPS;
      this.setFloor(cut.fromMs, sleeps + (isRepeat ? FLOOR_SLEEPS : TRIAL_SLEEPS));
    }
    if (sleeps - run.began > RUN_SLEEPS) {
      run.began = sleeps;
      run.wakes = 0;
      run.leastMs = this.claimedTickMs;
    }
    run.leastMs = Math.min(run.leastMs, overshootMs);
    if (++run.wakes >= 3 && run.leastMs > this.marginMs)
      this.setFloor(run.leastMs, sleeps + FLOOR_SLEEPS);
  }

  private setFloor(ms: number, ends: number): void {
    this.floor = { ms, ends };
    this.marginMs = this.tickMs = ms;
  }

  private update(now: number, fresh: number): void {
    // The first measured margin only replaces a guess, so it does not count as a cut.
    const fromMs = this.countAtUpdate > 0 ? this.marginMs : 0;
    const inWindow = Math.min((fresh * WINDOW_MS) / (now - this.updatedAt), 0.75 * MOST_SAMPLES);
    const kept = Math.min(this.count, Math.ceil(Math.max(FEWEST_KEPT, inWindow)));
    this.overshoots.copyWithin(0, this.count - kept, this.count);
    this.count = this.countAtUpdate = kept;
    this.updatedAt = now;
    this.sorted.set(this.overshoots);

    const { marginMs, coarse } = estimateMargin(this.sorted.subarray(0, kept).sort());
    const claimedMs = this.claimedTickMs;
    const confirmedMs = marginMs >= CONFIRMING_SHARE * claimedMs ? claimedMs : 0;
    const floorMs = this.sleeps < this.floor.ends ? this.floor.ms : 0;
    this.marginMs = Math.max(marginMs, confirmedMs, floorMs);
    if (fromMs - this.marginMs >= LEAST_CUT_MS) {
      this.cut = { fromMs, atSleep: this.sleeps, lateWakes: 0 };
    }
    this.tickMs = coarse ? this.marginMs : Math.max(confirmedMs, floorMs);
  }

  private assume(tickMs: number): void {
    this.tickMs = tickMs;
    this.marginMs = tickMs + INITIAL_MS;
  }
}
