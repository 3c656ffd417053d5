import type { CoreContention } from './core-contention';
import type { SpinBudget } from './spin-budget';
import { MOST_SAMPLES, WakeModel } from './wake-model';

/** The default spin budget, as a share of wall time. */
const DEFAULT_SHARE = 0.1;
/**
 * The default budget on a timer that drops fractions of a millisecond, as Firefox's does. The
 * fraction has to be spun.
 */
const WHOLE_MS_SHARE = 0.25;
/**
 * The default budget on a timer that ticks. There a wait spins from the last tick before its
 * deadline. For a 0.5 ms tick at 1000 Hz that is a third of the time on average, and half of it
 * when the two keep in step.
 */
const TICKING_SHARE = 0.5;
/** A timer counts as ticking from this tick on, whether the OS claims it or we have measured it. */
const LEAST_TICK_MS = 0.2;
/**
 * A tick that was measured is believed for this long, because a loop that keeps in step with it can
 * hide it for long stretches.
 */
const TICK_MEMORY_MS = 30_000;
/**
 * A loop whose margin is longer than its period never sleeps, and so could never learn that the
 * timer has improved. After this much spin with no sleep, we try a small margin again.
 */
const DOUBT_AFTER_MS = 10_000;
/**
 * An overshoot above this suggests a busy machine, where a wait for a core lasts until the
 * scheduler's next tick.
 */
const SUSPECT_MS = 0.8;

/**
 * How long after a frame its decoy wakes. That is long enough for the thread to have left its core.
 * A longer nap catches fewer delays.
 */
export const DECOY_NAP_MS = 0.12;
/**
 * A shorter sleep gets no decoy, because a decoy that had to wait for a core would itself make the
 * frame late.
 */
const LEAST_DECOY_SLEEP_MS = 2;

/**
 * A little over a millisecond. A timer that drops fractions is never early by more than this, and
 * it does sleep if it is asked for this long.
 */
const WHOLE_MS = 1.1;
/** The coarsest clock, that of Firefox when it resists fingerprinting, has steps of 16.67 ms. */
const LONGEST_CLOCK_STEP_MS = 17;
/** What early wakes have shown is forgotten after this many sleeps without one. */
const EARLY_MEMORY_SLEEPS = 100;

/**
 * How long before a deadline the sleeps of one timer should end: what its model says is needed, as
 * far as the thread's spin budget allows.
 */
export class Margin {
  /** How long before its deadline an `'auto'` wait stops sleeping. */
  ms = NaN;
  /** An `'auto'` sleep that is at least this long begins with a decoy. */
  decoyFromMs = Infinity;
  /**
   * How far a coarse clock may jump past the end of a spin. It is 0 unless wakes have come early,
   * which is the sign of such a clock.
   */
  clockStepMs = 0;
  /** Whether the timer ends its sleeps only on the ticks of a coarse clock. */
  ticks = false;
  readonly model: WakeModel;

  private readonly budget: SpinBudget;
  private readonly cores: CoreContention;
  /** The overshoots that the model has not been given yet. */
  private readonly overshoots = new Float64Array(MOST_SAMPLES);
  private count = 0;
  private spunSinceSleepMs = 0;
  /**
   * The work that is too slow for every frame: teaches the model, and asks the OS about quota and
   * cores.
   */
  private reviewAt = -Infinity;
  private readonly claimsTick: boolean;
  private tickSeenAt = -Infinity;
  /** The default budget while the timer does not tick. */
  private leastShare = DEFAULT_SHARE;
  private sleepsSinceEarlyWake = 0;

  constructor(claimedTickMs: number, budget: SpinBudget, cores: CoreContention) {
    this.model = new WakeModel(claimedTickMs);
    this.claimsTick = claimedTickMs >= LEAST_TICK_MS;
    this.budget = budget;
    this.cores = cores;
  }

  /**
   * Takes in what happened since the last call, and sets the margin for the next sleep.
   *
   * `overshootMs` is how late the sleep ended, or NaN if there was none or it says nothing about the
   * timer. `spunMs` is the spin of `'auto'` waits, and `fixedMs` that which was asked for by number.
   * `woke` is false for a call that only brings the margin up to date.
   */
  afterTurn(now: number, overshootMs: number, spunMs: number, fixedMs: number, woke = true): void {
    const { budget, model } = this;
    if (overshootMs >= 0) {
      this.overshoots[this.count++] = overshootMs;
      this.spunSinceSleepMs = 0;
      if (overshootMs > model.marginMs) model.wokeLate(overshootMs, this.count);
      if (overshootMs > SUSPECT_MS) this.cores.suspectBusy();
    }
    this.spunSinceSleepMs += spunMs + fixedMs;
    if (now >= this.reviewAt || this.count >= model.room) this.review(now);

    // On a 15.6 ms tick, only spinning all the time can hold a rate above 64 fps.
    if (model.tickMs >= LEAST_TICK_MS) this.tickSeenAt = now;
    this.ticks = this.claimsTick || now - this.tickSeenAt < TICK_MEMORY_MS;
    const share = this.ticks ? Math.max(TICKING_SHARE, model.tickMs / 4) : this.leastShare;
    budget.charge(now, share, spunMs, fixedMs, woke);
    this.ms = Math.max(0, Math.min(model.marginMs, budget.savedMs, budget.mostMs));
    // A decoy costs CPU, as a spin does.
    this.decoyFromMs = this.cores.busy && budget.share > 0 ? LEAST_DECOY_SLEEP_MS : Infinity;
  }

  /**
   * Says when to wake next, after a sleep until `time` has ended early for the `nth` time in a row.
   *
   * The first early wake may be chance, so we ask for the same time again. Doing that any longer
   * would be polling. So if the time that is left is short and the budget allows, the answer is
   * `now`, which means spin. Otherwise we sleep past `time`, twice as long at each try.
   */
  afterEarlyWake(time: number, now: number, nth: number, maySpin: boolean): number {
    const { savedMs, mostMs, yieldCoreUntil } = this.budget;
    this.clockStepMs = LONGEST_CLOCK_STEP_MS;
    // `review` will add `count`, but those sleeps came before this one.
    this.sleepsSinceEarlyWake = -this.count;
    if (nth === 1) return time;
    this.leastShare = WHOLE_MS_SHARE;
    const spareMs = Math.min(WHOLE_MS, savedMs, mostMs);
    if (maySpin && time - now <= spareMs && now >= yieldCoreUntil) return now;
    return Math.max(time, now + WHOLE_MS * 2 ** (nth - 2));
  }

  private review(now: number): void {
    const { budget, model, count } = this;
    this.count = 0;
    this.sleepsSinceEarlyWake += count;
    if (this.sleepsSinceEarlyWake > EARLY_MEMORY_SLEEPS) {
      this.clockStepMs = 0;
      this.leastShare = DEFAULT_SHARE;
    }
    model.learn(now, this.overshoots.subarray(0, count));
    if (this.spunSinceSleepMs > DOUBT_AFTER_MS) {
      this.spunSinceSleepMs = 0;
      model.doubt();
    }
    budget.review(now);
    this.cores.review(count);
    this.reviewAt = now + budget.reviewEveryMs;
  }
}
