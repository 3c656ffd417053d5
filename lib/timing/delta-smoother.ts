import { checkOptions } from '../base/check';
import { parseFiniteRate, type Rate } from '../schedule/rate';
import { checkDelta, ROUNDING_MS, settlingStepMs } from '../schedule/time';
import { nearestRefreshes, RefreshEstimator, slackMs } from './refresh-estimator';

export interface DeltaSmootherOptions {
  /** The display's refresh rate. Without it, the rate is estimated from the deltas. */
  refreshRate?: Rate | undefined;
}

/**
 * How far the steps may stray from real time, in refreshes, before one is corrected by a whole
 * refresh. It is over a half, so that jitter cannot undo a correction on the next frame.
 */
const MAX_CARRY = 0.75;
/** A delta within this share of a refresh from a whole number of them is clearly that number. */
const CLEAR = 1 - MAX_CARRY;
/**
 * A correction is a "slip", and one is forgiven every 32 frames. With more than this many left
 * unforgiven, the deltas evidently follow no refresh, and are passed through.
 */
const MAX_SLIPS = 2.5;
const SLIPS_FORGIVEN_PER_FRAME = 1 / 32;
/** How close an estimate must be to whole refreshes for the deltas to count as following them. */
const SAME_RATE = 0.02;

/**
 * Takes scheduler noise out of the deltas of a loop that waits for vsync, by rounding them to whole
 * refreshes. No time is lost. Use it where the display does not report when it showed a frame.
 */
export class DeltaSmoother {
  readonly #givenMs: number | undefined;
  readonly #estimator = new RefreshEstimator();
  /** The length of a refresh, or 0 while the deltas follow none. */
  #periodMs: number;
  /** How far the steps so far fall short of the deltas. It is negative if they are ahead. */
  #carryMs = 0;
  /** The refreshes that a frame takes at present. */
  #cadence = 1;
  #slips = 0;

  constructor(options: DeltaSmootherOptions = {}) {
    const { refreshRate } = checkOptions(options, ['refreshRate']);
    if (refreshRate !== undefined) {
      this.#givenMs = parseFiniteRate('refreshRate', refreshRate).periodMs;
    }
    this.#periodMs = this.#givenMs ?? 0;
  }

  get [Symbol.toStringTag](): string {
    return 'DeltaSmoother';
  }

  /** The rate that the deltas follow, or null while they are passed through. */
  get refreshRate(): number | null {
    return this.#periodMs > 0 ? 1000 / this.#periodMs : null;
  }

  /**
   * Returns the step to animate by. What it differs from `deltaMs` by is carried to later steps.
   */
  next(deltaMs: number): number {
    const measuredMs = checkDelta(deltaMs);
    const owedMs = this.#carryMs + measuredMs;
    const stepMs =
      this.#periodMs > 0 ? this.#snap(measuredMs) : settlingStepMs(measuredMs, this.#carryMs);
    this.#carryMs = owedMs - stepMs;
    if (this.#estimator.add(measuredMs)) this.#follow(this.#estimator.periodMs);
    return stepMs;
  }

  #snap(deltaMs: number): number {
    const periodMs = this.#periodMs;
    const owed = (deltaMs + this.#carryMs) / periodMs;
    // A delta far from any whole number is a late wake-up, or the short frame after one.
    const nearest = nearestRefreshes(deltaMs, periodMs);
    const clear = Math.abs(deltaMs - nearest * periodMs) < slackMs(deltaMs, periodMs, CLEAR);
    if (clear) this.#cadence = nearest;

    // A short frame that makes up for no late one shows that the rate has gone up.
    const hurried = !clear && deltaMs < periodMs && owed < MAX_CARRY;
    if (hurried || Math.abs(owed - this.#cadence) > MAX_CARRY) {
      if (++this.#slips > MAX_SLIPS) this.#periodMs = 0;
      if (owed < MAX_CARRY) return settlingStepMs(deltaMs, this.#carryMs);
      return Math.round(owed) * periodMs;
    }
    this.#slips = Math.max(0, this.#slips - SLIPS_FORGIVEN_PER_FRAME);
    const stepMs = this.#cadence * periodMs;
    return clear && this.#givenMs === undefined ? stepMs + this.#driftShareMs(deltaMs) : stepMs;
  }

  /**
   * Steady frames without vsync look as if they followed a refresh, but slowly drift off it. This
   * stretches or shrinks the step a little to keep up with them. Correcting by a whole refresh
   * would cause a stutter that the deltas never had.
   */
  #driftShareMs(deltaMs: number): number {
    const excessMs = Math.abs(this.#carryMs) - slackMs(deltaMs, this.#periodMs, CLEAR);
    // Squaring keeps the correction slight while the drift is small.
    return excessMs > 0 ? Math.sign(this.#carryMs) * excessMs * (excessMs / this.#periodMs) : 0;
  }

  /** Adopts a new estimate of the period, which the latest block of deltas fitted. */
  #follow(estimateMs: number): void {
    const knownMs = this.#givenMs ?? this.#periodMs;
    const cadence = Math.max(1, Math.round(estimateMs / knownMs));
    // A game that falls to every second refresh is still on the same display.
    const sameDisplay = Math.abs(estimateMs / knownMs - cadence) <= SAME_RATE;
    if (this.#givenMs !== undefined && !sameDisplay) return;
    if (this.#periodMs === 0 || !sameDisplay) {
      this.#cadence = sameDisplay ? cadence : 1;
      this.#slips = 0;
    }
    const refreshMs = sameDisplay ? estimateMs / cadence : estimateMs;
    this.#periodMs = this.#givenMs ?? Math.max(refreshMs, ROUNDING_MS);
  }
}
