import { checkOptions } from '../core/check';
import { parseFiniteRate, type Rate } from '../core/rate';
import { RefreshEstimator } from './refresh-estimator';
import { checkDelta, ROUNDING_MS } from './time';

export interface DeltaSmootherOptions {
  /** Without it, the rate is estimated from the deltas. */
  refreshRate?: Rate;
}

/** In refreshes. It is over a half, so that jitter cannot undo a correction on the next frame. */
const MAX_CARRY = 0.75;
/** Deltas follow no refresh once corrections come this much faster than one in 32 frames. */
const MAX_SLIPS = 2.5;
const SLIPS_FORGIVEN_PER_FRAME = 1 / 32;
/** How close an estimate must be to a given rate for the deltas to count as following it. */
const SAME_RATE = 0.02;
/** The refreshes that an estimate averages over, at first and at most. */
const FIRST_WEIGHT = 32;
const MAX_WEIGHT = 1024;

/** Takes scheduler noise out of the deltas of a loop that has vsync but no feedback. */
export class DeltaSmoother {
  readonly #givenMs: number | undefined;
  readonly #estimator = new RefreshEstimator();
  /** 0 while the deltas follow no refresh. */
  #periodMs: number;
  #weight = FIRST_WEIGHT;
  #carryMs = 0;
  #cadence = 1;
  #slips = 0;

  constructor(options: DeltaSmootherOptions = {}) {
    const { refreshRate } = checkOptions(options, ['refreshRate']);
    if (refreshRate !== undefined) {
      this.#givenMs = parseFiniteRate('refreshRate', refreshRate).periodMs;
    }
    this.#periodMs = this.#givenMs ?? 0;
  }

  /** The rate that the deltas follow, or null while they are passed through. */
  get refreshRate(): number | null {
    return this.#periodMs > 0 ? 1000 / this.#periodMs : null;
  }

  /** Returns the step to animate by. What it differs from `deltaMs` by is carried to later steps. */
  next(deltaMs: number): number {
    const measuredMs = checkDelta(deltaMs);
    const owedMs = this.#carryMs + measuredMs;
    const stepMs = this.#periodMs > 0 ? this.#snap(measuredMs) : this.#passThrough(measuredMs);
    this.#carryMs = owedMs - stepMs;
    return stepMs;
  }

  #snap(deltaMs: number): number {
    const periodMs = this.#periodMs;
    const measured = deltaMs / periodMs;
    const owed = measured + this.#carryMs / periodMs;
    // A delta far from any whole number is a late wake-up, or the short frame after one.
    const nearest = Math.round(measured);
    const clear = nearest > 0 && Math.abs(measured - nearest) < 1 - MAX_CARRY;
    if (clear) this.#cadence = nearest;

    if (Math.abs(owed - this.#cadence) > MAX_CARRY) {
      if (++this.#slips > MAX_SLIPS) this.#periodMs = 0;
      return Math.max(0, Math.round(owed)) * periodMs;
    }
    this.#slips = Math.max(0, this.#slips - SLIPS_FORGIVEN_PER_FRAME);
    const stepMs = this.#cadence * periodMs;
    if (this.#givenMs === undefined) {
      this.#weight = Math.min(MAX_WEIGHT, this.#weight + this.#cadence);
      this.#periodMs += (deltaMs - stepMs) / this.#weight;
    }
    return stepMs;
  }

  #passThrough(deltaMs: number): number {
    if (this.#estimator.add(deltaMs)) this.#lockOn(this.#estimator.periodMs);
    return Math.max(0, deltaMs + this.#carryMs);
  }

  #lockOn(estimateMs: number): void {
    const periodMs = this.#givenMs ?? Math.max(estimateMs, ROUNDING_MS);
    const cadence = Math.max(1, Math.round(estimateMs / periodMs));
    if (Math.abs(estimateMs / periodMs - cadence) > SAME_RATE) return;
    this.#periodMs = periodMs;
    this.#cadence = cadence;
    this.#weight = FIRST_WEIGHT;
    this.#slips = 0;
  }
}
