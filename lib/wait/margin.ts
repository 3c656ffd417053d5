import { SAVINGS_MS, type SpinLimits } from './spin-limits';
import { FEWEST_TO_JUDGE, MOST_SAMPLES, WakeModel } from './wake-model';

const DEFAULT_SHARE = 0.1;
/** A timer that drops fractions of a millisecond needs as much spin as one with a 1 ms tick. */
const WHOLE_MS_SHARE = 0.25;
/** A wait for a core lasts until the scheduler's next tick, and so is often longer than this. */
const SUSPECT_MS = 0.8;

/** Long enough for the thread to have left its core. A longer nap catches fewer delays. */
export const DECOY_NAP_MS = 0.12;
/** Before a shorter sleep, a decoy that is held up would make the frame late all the same. */
const LEAST_DECOY_SLEEP_MS = 2;

/** A timer that drops fractions of a millisecond ends no earlier than this, and can time this. */
const WHOLE_MS = 1.1;
/** The coarsest clock, that of Firefox when it resists fingerprinting, has steps of 16.67 ms. */
const LONGEST_STEP_MS = 17;
/** What early wakes have shown is forgotten after this many sleeps without one. */
const EARLY_MEMORY_SLEEPS = 100;

/**
 * All that a wait knows of policy: plain numbers that it reads, and three that it writes. Each
 * timer has one, and calls `update` as it plans a sleep.
 */
export class Margin extends WakeModel {
  /** How long before its deadline an `'auto'` wait stops sleeping, and the most for any other. */
  ms = NaN;
  mostMs = Infinity;
  /** No sleep may end before this. */
  restUntil = -Infinity;
  /** An `'auto'` sleep that is at least this long begins with a decoy. */
  decoyFromMs = Infinity;
  /** How far the clock may jump past the end of a spin, which an early wake gives reason to suspect. */
  stepMs = 0;

  /** How late the last sleep ended. NaN if there was none, or if that says nothing of the timer. */
  overshootMs = NaN;
  /** The spin since the last update: that for `'auto'`, and that which was asked for by number. */
  spunMs = 0;
  fixedSpunMs = 0;

  private readonly limits: SpinLimits;
  private leastShare = DEFAULT_SHARE;
  private reviewAt = -Infinity;
  private sleepsAtReview = 0;
  private sleepsAtEarlyWake = 0;

  constructor(claimedTickMs: number, limits: SpinLimits) {
    super(claimedTickMs);
    this.limits = limits;
  }

  /** Takes in what was written, and sets what is read. `woke` says that a wait has been served. */
  update(now: number, woke: boolean): void {
    const { limits, overshootMs, spunMs } = this;
    const allSpunMs = spunMs + this.fixedSpunMs;
    this.overshootMs = NaN;
    this.spunMs = this.fixedSpunMs = 0;

    if (overshootMs >= 0) {
      this.overshoots[this.count++] = overshootMs;
      this.sleeps += 1;
      this.spunSinceSleepMs = 0;
      if (overshootMs > this.learnedMs) this.wokeLate(overshootMs);
      if (overshootMs > SUSPECT_MS) limits.suspectsBusy = true;
      if (this.count === FEWEST_TO_JUDGE || this.count === MOST_SAMPLES) this.reviewAt = now;
    }
    this.spunSinceSleepMs += allSpunMs;
    if (now >= this.reviewAt) this.review(now);

    // A 1 ms tick gets a quarter. At 15.6 ms, only spinning can hold a rate above 64 fps.
    const wanted = limits.share ?? Math.max(this.leastShare, this.tickMs / 4);
    const share = Math.min(wanted, limits.quotaShare);
    const earnedMs = share > 0 ? limits.savedMs + (now - limits.savedAt) * share : 0;
    limits.savedMs = Math.min(earnedMs, share * SAVINGS_MS) - spunMs;
    limits.savedAt = now;
    limits.spentMs += spunMs;

    const mostMs = limits.realtime ? limits.chargeRealtime(now, allSpunMs, woke) : Infinity;
    this.mostMs = limits.isHidden?.() ? 0 : mostMs;
    this.ms = Math.max(0, Math.min(this.learnedMs, limits.savedMs, this.mostMs));
    this.restUntil = limits.realtime ? limits.restUntil : -Infinity;
    // A decoy costs CPU, as a spin does.
    this.decoyFromMs = limits.busy && share > 0 ? LEAST_DECOY_SLEEP_MS : Infinity;
  }

  /**
   * Says when to wake after a sleep until `time` has ended early, for the `nth` time in a row. The
   * first may be chance. After that, asking for the same time would only poll, so the rest is spun
   * (the answer is `now`) if it is short and can be afforded, or else slept in ever longer naps.
   */
  afterEarlyWake(time: number, now: number, nth: number, maySpin: boolean): number {
    const restMs = time - now;
    this.stepMs = LONGEST_STEP_MS;
    this.sleepsAtEarlyWake = this.sleeps;
    if (nth === 1) return time;
    this.leastShare = WHOLE_MS_SHARE;
    const spareMs = Math.min(WHOLE_MS, this.limits.savedMs, this.mostMs);
    if (maySpin && restMs <= spareMs && now >= this.restUntil) return now;
    return Math.max(time, now + WHOLE_MS * 2 ** (nth - 2));
  }

  private review(now: number): void {
    if (this.sleeps - this.sleepsAtEarlyWake > EARLY_MEMORY_SLEEPS) {
      this.stepMs = 0;
      this.leastShare = DEFAULT_SHARE;
    }
    this.learn(now);
    this.limits.review(now, this.sleeps - this.sleepsAtReview);
    this.sleepsAtReview = this.sleeps;
    this.reviewAt = now + this.limits.reviewEveryMs;
  }
}
