import { estimateMargin } from './margin-estimate';

export const MOST_SAMPLES = 512;
/** Samples are kept for this long, which bounds how long a bad spell can matter. */
const WINDOW_MS = 1500;
/** A slow loop keeps this many, however old they are. */
const FEWEST_KEPT = 30;
const FEWEST_TO_JUDGE = 16;
export const UPDATE_EVERY_MS = 200;
/** The margin on top of the tick before anything is known. It covers most wakes of a cloud VM. */
const INITIAL_MS = 0.25;

// A period of nearly whole ticks meets the tick at only a few phases, and so hides its length until
// the margin has shrunk too far. These three rules hold the margin up.
/** Overshoots that reach this share of the claimed tick confirm it. */
const CONFIRMING_SHARE = 0.85;
/** Three late wakes within this many sleeps set a floor, as far as the claimed tick. */
const RUN_SLEEPS = 16;
/** A cut of at least this much is taken back if the next few wakes are all late, whatever the claim. */
const LEAST_CUT_MS = 0.08;
const WAKES_AFTER_CUT = 5;
const FLOOR_SLEEPS = 4000;

/**
 * What one timer really does: how far its sleeps overshoot, and so how far ahead of a deadline to
 * wake. The tick that the OS claims is only a first guess.
 */
export class WakeModel {
  /** The margin that covers this timer's overshoots. */
  marginMs = NaN;
  /** 0 unless the timer is coarse. */
  tickMs = NaN;
  /** `learn` must be called before more than this many new sleeps have ended. */
  room = FEWEST_TO_JUDGE;

  private readonly claimedTickMs: number;
  /** The tick to assume while there are too few samples, unless they contradict it. */
  private believedTickMs: number;
  private readonly overshoots = new Float64Array(MOST_SAMPLES);
  private readonly sorted = new Float64Array(MOST_SAMPLES);
  private count = 0;
  /** All the sleeps that it was ever given. */
  private sleeps = 0;
  private countAtUpdate = 0;
  private updatedAt = -Infinity;
  private run = { began: -Infinity, wakes: 0, leastMs: 0 };
  private cut = { fromMs: 0, atSleep: -Infinity, lateWakes: 0 };
  private floor = { ms: 0, ends: 0 };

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
    this.count = this.countAtUpdate = this.floor.ends = 0;
    this.room = FEWEST_TO_JUDGE;
    this.assume(0);
  }

  /** Reacts at once to an overshoot beyond the margin. It ended the `nth` sleep since `learn`. */
  wokeLate(overshootMs: number, nth: number): void {
    if (this.count + nth < FEWEST_TO_JUDGE) {
      if (overshootMs > this.believedTickMs / 8) this.assume(this.believedTickMs);
      return;
    }
    const { run, cut } = this;
    const sleeps = this.sleeps + nth;
    // The first sleep after a cut may have been planned before it.
    if (++cut.lateWakes === WAKES_AFTER_CUT && sleeps - cut.atSleep <= WAKES_AFTER_CUT + 1) {
      this.setFloor(cut.fromMs, sleeps);
    }
    if (sleeps - run.began > RUN_SLEEPS) {
      run.began = sleeps;
      run.wakes = 0;
      run.leastMs = this.claimedTickMs;
    }
    run.leastMs = Math.min(run.leastMs, overshootMs);
    if (++run.wakes >= 3 && run.leastMs > this.marginMs) this.setFloor(run.leastMs, sleeps);
  }

  private setFloor(ms: number, sleeps: number): void {
    this.floor = { ms, ends: sleeps + FLOOR_SLEEPS };
    this.marginMs = this.tickMs = ms;
  }

  private update(now: number, fresh: number): void {
    // To replace a guess is no cut.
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
