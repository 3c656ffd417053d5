import { type Bound, Envelope, MIN_BOUNDS } from './envelope';

/** A drift, as a share of the base's rate, and how far off that may well be. */
export interface Drift {
  readonly value: number;
  readonly spread: number;
}

/**
 * What readings say of the offset, which is the source's time less the base's. Every reading puts a
 * floor under it. A ping also puts a ceiling over it. Ceilings are stored negated, so that the code
 * for floors serves them too.
 */
export interface Bounds {
  readonly floors: readonly Bound[];
  readonly ceilings: readonly Bound[];
}

const MAX_DRIFT = 0.5;
/** Narrows the whole range of drifts to a thousandth of a part per million. */
const BISECTIONS = 30;
const DRIFT_RESOLUTION = 1e-8;
/** Drifts whose log-likelihood is within this of the best one's are all taken as possible. */
const POSSIBLE = 2;
/** How many times its usual error a fitted line may be off. */
const DOUBT = 10;
/** A bound counts as no staler than this, so that a wild one cannot outweigh all others. */
export const MAX_GAP_MS = 100;

/** The straight line that best explains some bounds, given what was known of the drift before. */
export class OffsetFit {
  readonly drift: Drift;
  readonly floor: Edge;
  readonly ceiling: Edge | undefined;

  /** There must be a floor. */
  constructor({ floors, ceilings }: Bounds, prior: Drift) {
    const floor = new Envelope(floors);
    const ceiling = ceilings.length > 0 ? new Envelope(ceilings) : undefined;
    this.drift = likelyDrift(
      (drift) =>
        Math.abs(drift - prior.value) / prior.spread +
        surprise(floor, drift) +
        (ceiling ? surprise(ceiling, -drift) : 0),
    );
    this.floor = new Edge(floor, this.drift.value, this.drift.spread);
    this.ceiling = ceiling && new Edge(ceiling, -this.drift.value, this.drift.spread);
  }

  /** The room between floor and ceiling: the quickest way out plus the quickest way back. */
  get widthMs(): number | undefined {
    const { middle } = this.floor.envelope;
    return this.ceiling && -this.ceiling.valueAt(middle) - this.floor.valueAt(middle);
  }

  /** The sum of all the delays that this fit has to assume. */
  get delayMs(): number {
    return this.floor.delayMs + (this.ceiling?.delayMs ?? 0);
  }
}

/** A fitted line that touches the highest floors, or the lowest ceilings. */
export class Edge {
  readonly #height: number;

  constructor(
    readonly envelope: Envelope,
    readonly slope: number,
    readonly slopeSpread: number,
  ) {
    this.#height = envelope.peak + envelope.lift(slope);
  }

  get delayMs(): number {
    return this.envelope.gaps(this.slope).reduce((sum, gap) => sum + Math.min(gap, MAX_GAP_MS), 0);
  }

  /** Whether it has enough bounds to know their noise. */
  get settled(): boolean {
    return this.envelope.count >= MIN_BOUNDS;
  }

  valueAt(at: number): number {
    return this.#height + this.slope * (at - this.envelope.middle);
  }

  /** How far over this line the true one may be, so that an honest bound could lie there. */
  doubtAt(at: number): number {
    const { noiseMs, count, middle } = this.envelope;
    return DOUBT * (noiseMs / count + (this.slopeSpread / POSSIBLE / 2) * Math.abs(at - middle));
  }
}

/**
 * How unlikely a slope is, if delays are exponential: its negative log-likelihood, less a constant.
 */
function surprise(envelope: Envelope, slope: number): number {
  return (envelope.count * envelope.lift(slope)) / envelope.noiseMs;
}

/**
 * Returns the middle of the possible drifts, which is truer and steadier than the likeliest one.
 */
function likelyDrift(cost: (drift: number) => number): Drift {
  const isRising = (drift: number): boolean => cost(drift + DRIFT_RESOLUTION) > cost(drift);
  const best = bisect(-MAX_DRIFT, MAX_DRIFT, isRising);
  const limit = cost(best) + POSSIBLE;
  const low = bisect(best, -MAX_DRIFT, (drift) => cost(drift) > limit);
  const high = bisect(best, MAX_DRIFT, (drift) => cost(drift) > limit);
  return { value: (low + high) / 2, spread: (high - low) / 2 };
}

/** Where `test` turns true, on the way from `from` to `to`. */
function bisect(from: number, to: number, test: (value: number) => boolean): number {
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (from + to) / 2;
    if (test(middle)) to = middle;
    else from = middle;
  }
  return (from + to) / 2;
}
