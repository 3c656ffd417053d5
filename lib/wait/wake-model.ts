import { estimateMargin } from './margin-estimate';

export const MOST_SAMPLES = 512;
/** Samples are kept for this long, which bounds how long a bad spell can matter. */
const WINDOW_MS = 1500;
/** A slow loop keeps this many, however old they are. */
const FEWEST_KEPT = 30;
export const FEWEST_TO_JUDGE = 16;
export const UPDATE_EVERY_MS = 200;
/** The margin on top of the tick before anything is known. It covers most wakes of a cloud VM. */
const INITIAL_MS = 0.25;
/** A margin longer than the period leaves no sleep to learn from. After this much spin, one is tried. */
const DOUBT_AFTER_MS = 10_000;

// A period of nearly whole ticks meets the tick at only a few phases, and so hides its length until
// the margin has shrunk too far. These two rules hold the margin up, as far as the claimed tick.
/** Overshoots that reach this share of the claimed tick confirm it. */
const CONFIRMING_SHARE = 0.85;
/** Three late wakes within this many sleeps set a floor, which lasts for `FLOOR_SLEEPS`. */
const RUN_SLEEPS = 16;
const FLOOR_SLEEPS = 4000;

/**
 * What one timer really does: how far its sleeps overshoot, and so how far ahead of a deadline to
 * wake. The tick that the OS claims is only a first guess.
 */
export abstract class WakeModel {
  protected learnedMs = NaN;
  /** 0 unless the timer is coarse. */
  protected tickMs = NaN;

  /** The subclass stores each sleep in these, and calls `learn` before `overshoots` overflows. */
  protected readonly overshoots = new Float64Array(MOST_SAMPLES);
  protected count = 0;
  protected sleeps = 0;
  protected spunSinceSleepMs = 0;

  private readonly claimedTickMs: number;
  /** The tick to assume while there are too few samples, unless they contradict it. */
  private believedTickMs: number;
  private readonly sorted = new Float64Array(MOST_SAMPLES);
  private countAtUpdate = 0;
  private updatedAt = -Infinity;
  private run = { began: -Infinity, wakes: 0, leastMs: 0 };
  private floor = { ms: 0, ends: 0 };

  constructor(claimedTickMs: number) {
    this.claimedTickMs = this.believedTickMs = claimedTickMs;
    this.assume(claimedTickMs);
  }

  /** Takes in the sleeps that were stored, if there are enough. */
  protected learn(now: number): void {
    const fresh = this.count - this.countAtUpdate;
    if (this.spunSinceSleepMs > DOUBT_AFTER_MS) {
      this.believedTickMs = Math.max(this.tickMs, this.learnedMs - INITIAL_MS);
      this.count = this.countAtUpdate = this.spunSinceSleepMs = this.floor.ends = 0;
      this.assume(0);
    }
    const due = now >= this.updatedAt + UPDATE_EVERY_MS || fresh >= MOST_SAMPLES / 4;
    if (!due || fresh === 0 || this.count < FEWEST_TO_JUDGE) return;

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
    this.learnedMs = Math.max(marginMs, confirmedMs, floorMs);
    this.tickMs = coarse ? this.learnedMs : Math.max(confirmedMs, floorMs);
  }

  private assume(tickMs: number): void {
    this.tickMs = tickMs;
    this.learnedMs = tickMs + INITIAL_MS;
  }

  protected wokeLate(overshootMs: number): void {
    if (this.count < FEWEST_TO_JUDGE) {
      if (overshootMs > this.believedTickMs / 8) this.assume(this.believedTickMs);
      return;
    }
    const run = this.run;
    if (this.sleeps - run.began > RUN_SLEEPS) {
      run.began = this.sleeps;
      run.wakes = 0;
      run.leastMs = this.claimedTickMs;
    }
    run.leastMs = Math.min(run.leastMs, overshootMs);
    if (++run.wakes < 3 || run.leastMs <= this.learnedMs) return;
    this.floor = { ms: run.leastMs, ends: this.sleeps + FLOOR_SLEEPS };
    this.learnedMs = this.tickMs = run.leastMs;
  }
}
