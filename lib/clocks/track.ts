// One estimate of a source's time, built from readings of it. These words are used throughout:
// - The "offset" is the source's time less the base clock's, and the "drift" is its slope.
// - A reading can be stale, but never ahead. So each one is a "floor": the offset is at least that.
// - A ping also gives a "ceiling", since the source read its clock after the ping was sent.
// - The "line" is the fitted offset. It lies on the highest floors or, with pings, midway between
//   those and the lowest ceilings.
// - A "slip" is a sudden change of the offset, as when a sound card drops samples.

import { nearestRank } from '../stats/summary';
import { type Bound, MIN_BOUNDS } from './envelope';
import { type Bounds, type Drift, type Edge, MAX_GAP_MS, OffsetFit } from './offset-fit';

/** Only the freshest reading of each slot of time is kept, and only so many slots. */
export const SLOT_MS = 250;
const MAX_SLOTS = 160;
/**
 * What is assumed at first: two clocks' crystals differ by about 300 ppm. Readings that show a
 * larger drift soon overrule it.
 */
const NO_DRIFT_KNOWN: Drift = { value: 0, spread: 300e-6 };
/** After a slip, the old drift is taken to be uncertain by at least this much. */
const MIN_SPREAD = 15e-6;
/** A slip smaller than this is left to the fit. */
const MIN_STEP_MS = 0.75;
/** A reading may be this far ahead of even the cleanest line without being set aside. */
const MIN_SLACK_MS = 0.1;
/** A step ahead is believed when this many of the latest readings, its "witnesses", show it. */
const WITNESSES = 4;
/**
 * The "latest" readings are those of the last second, but at least `min` and at most `max` of them.
 */
const LATEST = { ms: 1000, min: 8, max: 256 };
/** Witnesses agree if they are within this many times the noise, plus this share of the step. */
const AGREEMENT_NOISES = 3;
const AGREEMENT_SHARE = 0.25;
/** While there are too few readings to know the drift, a climb this steep is taken as drift. */
const STEEPEST_CLIMB = 0.1;
/** A slip is looked for this many slots back. A small one shows only over a long stretch. */
const SLIP_AGES = [5, 15, 45];
/** Delays that last for this share of the slots, and `MIN_LASTING_AGE` of them, are a new route. */
const LASTING_SHARE = 0.4;
const MIN_LASTING_AGE = 10;
/** The log of how many times more likely a slip must be than none. */
const SLIP_EVIDENCE = 16;
/** A bound that is over a line counts against it this many times as much as one as far under. */
const OVER_WEIGHT = 10;
/**
 * Evidence against another track is discounted. That track then usually finds a slip by itself
 * first, and so keeps the drift that it has learned.
 */
const RIVAL_WEIGHT = 1 / 4;
/** A reading dated this long before the first one is a mistake, and not just late in coming. */
const MAX_STRAGGLE_MS = 10_000;

interface Reading {
  readonly floor: Bound;
  readonly ceiling: Bound | undefined;
  /** How far the source must have stepped for this reading to be honest: 0 if not at all. */
  readonly stepMs: number;
}

/**
 * Learns a source's offset from a base clock, and its drift. When the source slips, the readings
 * from before are dropped and only their drift is kept. A slip shows in one of two ways: several
 * readings lie ahead of the line, or two lines fit the readings far better than one.
 */
export class Track {
  /** Whether it keeps the drift when it starts over. */
  keepsDrift = false;
  /** The step in which the times of pings are rounded down. */
  grainMs = 0;
  readonly #maxTrustMs: number;
  #floors: Bound[] = [];
  #ceilings: Bound[] = [];
  /** Readings from before this base time are ignored. */
  #since = -Infinity;
  #prior = NO_DRIFT_KNOWN;
  #latest: Reading[] = [];
  #fit: OffsetFit | undefined;
  #widthMs: number | undefined;
  /** How long the latest ping took. A fit that has gone wrong can be wider than that. */
  #lastTripMs = Infinity;

  /** No reading that is more than `maxTrustMs` ahead of the estimate is believed on its own. */
  constructor(maxTrustMs: number) {
    this.#maxTrustMs = maxTrustMs;
  }

  get hasEstimate(): boolean {
    return this.#fit !== undefined;
  }

  /** How much faster than the base the source runs, as a share of the base's rate. */
  get drift(): number {
    return this.#fit?.drift.value ?? 0;
  }

  /** The quickest way out plus the quickest way back, once there has been a ping. */
  get roundTripMs(): number | undefined {
    if (this.#widthMs === undefined) return undefined;
    return Math.min(Math.max(0, this.#widthMs + this.grainMs), this.#lastTripMs);
  }

  get knowsPings(): boolean {
    return this.#widthMs !== undefined || this.#ceilings.length > 0;
  }

  get slots(): number {
    return this.#floors.length;
  }

  /**
   * The noise of the recent readings. The very latest cap it, so that it falls after a noisy spell.
   */
  get noiseMs(): number {
    if (this.slots < MIN_BOUNDS) return 0;
    return Math.min(
      (this.#fit as OffsetFit).floor.envelope.noiseMs,
      roughnessMs(this.#floors.slice(-4 * MIN_BOUNDS)),
      4 * roughnessMs(this.#floors.slice(-LATEST.min)),
    );
  }

  /** The mean time between the readings that are kept. */
  get spacingMs(): number {
    const spanMs = (this.#floors.at(-1)?.at ?? 0) - (this.#floors[0]?.at ?? 0);
    return spanMs / Math.max(1, this.#floors.length - 1);
  }

  /** The source's time less the base's, at base time `at`. */
  offsetAt(at: number): number {
    return this.floorAt(at) + (this.roundTripMs ?? 0) / 2;
  }

  /** The offset that the freshest readings show, with no allowance for their way here. */
  floorAt(at: number): number {
    return this.#fit?.floor.valueAt(at) ?? 0;
  }

  /** How far under the line the freshest reading of the last `count` slots is. */
  leastGapMs(count: number): number {
    const { floor } = this.#fit as OffsetFit;
    return Math.min(
      ...this.#floors.slice(-count).map(({ at, value }) => floor.valueAt(at) - value),
    );
  }

  /**
   * Whether this track explains its own readings far better than `other` does. A spell of slow
   * pings is not held against `other`, unless it is `lasting`.
   */
  refutes(other: Track, lasting: boolean): boolean {
    const mine = this.#fit as OffsetFit;
    const theirs = other.#fit as OffsetFit;
    if (this.slots < MIN_LASTING_AGE) return false;
    if (!lasting && isCongestion(theirs, mine, (this.#floors.at(-1) as Bound).at)) return false;
    const ceilings = theirs.ceiling ? this.#ceilings : [];
    // A slower route moves both edges, but not the time between them.
    const widerMs = ceilings.length > 0 ? ((mine.widthMs ?? 0) - (theirs.widthMs ?? 0)) / 2 : 0;
    const mineMs = misfitMs(mine.floor, this.#floors, 0) + misfitMs(mine.ceiling, ceilings, 0);
    const theirsMs =
      misfitMs(theirs.floor, this.#floors, widerMs) + misfitMs(theirs.ceiling, ceilings, widerMs);
    return isFarBetter(mineMs, theirsMs, this.slots, RIVAL_WEIGHT * (this.slots + ceilings.length));
  }

  /** Takes the place of `other`, whose round trip holds until this one has a ping of its own. */
  succeed(other: Track): void {
    this.keepsDrift = true;
    if (this.#widthMs !== undefined) return;
    this.#widthMs = other.#widthMs;
    this.#lastTripMs = other.#lastTripMs;
  }

  /** Forgets where the source was, but not its drift or the round trip. */
  startOver(): void {
    if (this.#fit) this.#startOver(-Infinity, { floors: [], ceilings: [] }, this.#fit.drift);
    this.#latest = [];
    this.#fit = undefined;
  }

  forgetPings(): void {
    this.grainMs = 0;
    this.#ceilings = [];
    this.#widthMs = undefined;
    if (this.#fit) this.#refit();
  }

  /**
   * The source had reached `time` by base time `at`, and for a ping, had not passed it at `sentAt`.
   * Returns false if the reading was set aside.
   */
  observe(time: number, at: number, sentAt?: number): boolean {
    if (at < this.#since) return false;
    if (!this.#fit) this.#since = at - MAX_STRAGGLE_MS;
    const floor = { at, value: time - at };
    const ceiling = sentAt === undefined ? undefined : { at: sentAt, value: sentAt - time };
    const stepMs =
      this.#excess(this.#fit?.floor, floor) || -this.#excess(this.#fit?.ceiling, ceiling);
    const reading = { floor, ceiling, stepMs };
    this.#remember(reading);
    if (stepMs !== 0) return this.#confirmStep(reading);

    const openedSlot = this.#keep(reading);
    const raisesLine = isOver(this.#fit?.floor, floor) || isOver(this.#fit?.ceiling, ceiling);
    if (openedSlot || raisesLine) this.#refit();
    if (openedSlot) this.#lookForSlip();
    return true;
  }

  #remember(reading: Reading): void {
    const latest = this.#latest;
    const since = reading.floor.at - LATEST.ms;
    latest.push(reading);
    while (latest.length > ((latest[0] as Reading).floor.at < since ? LATEST.min : LATEST.max)) {
      latest.shift();
    }
  }

  /** How far a bound lies over an edge, or 0 if the edge's own uncertainty can explain that. */
  #excess(edge: Edge | undefined, bound: Bound | undefined): number {
    if (!edge || !bound) return 0;
    // The first pings may all have been slow, by as much as they took.
    const settledSlackMs = Math.min(MIN_SLACK_MS + edge.envelope.noiseMs, MIN_STEP_MS);
    const slackMs = edge.settled ? settledSlackMs : (this.roundTripMs ?? 0);
    const trustMs = Math.min(slackMs + edge.doubtAt(bound.at), this.#maxTrustMs);
    const excessMs = bound.value - edge.valueAt(bound.at);
    return excessMs > Math.max(trustMs, this.grainMs) ? excessMs : 0;
  }

  /** Takes a reading that is ahead of the line. If enough others agree, the track moves to them. */
  #confirmStep({ stepMs, floor }: Reading): boolean {
    const fit = this.#fit as OffsetFit;
    const agreementMs =
      AGREEMENT_NOISES * fit.floor.envelope.noiseMs + AGREEMENT_SHARE * Math.abs(stepMs);
    const witnesses = this.#latest.filter(
      (other) => other.stepMs * stepMs > 0 && Math.abs(other.stepMs - stepMs) <= agreementMs,
    );
    if (witnesses.length < WITNESSES && !this.#pingsProveStep()) return false;

    const ageMs = floor.at - (this.#floors[0] as Bound).at;
    if (fit.floor.settled || Math.abs(stepMs) > STEEPEST_CLIMB * ageMs) {
      const since = Math.min(...witnesses.map((witness) => witness.floor.at));
      this.#startOver(since, { floors: [], ceilings: [] }, fit.drift);
    }
    for (const witness of witnesses) this.#keep(witness);
    this.#latest = [];
    this.#refit();
    return true;
  }

  /** A ping bounds the offset on both sides, so two in a row are enough if their bounds overlap. */
  #pingsProveStep(): boolean {
    const [first, second] = this.#latest.slice(-2);
    if (!first?.ceiling || !second?.ceiling) return false;
    const floor = Math.max(first.floor.value, second.floor.value);
    const ceiling = this.grainMs - Math.max(first.ceiling.value, second.ceiling.value);
    const stepMs = Math.min(Math.abs(first.stepMs), Math.abs(second.stepMs));
    return floor <= ceiling + MIN_STEP_MS && stepMs > Math.min(this.#maxTrustMs, SLOT_MS);
  }

  /** Splits the readings at a few ages, and starts over from one where two lines fit far better. */
  #lookForSlip(): void {
    const whole = this.#fit as OffsetFit;
    const count = this.#floors.length + this.#ceilings.length;
    const wholeMs = whole.delayMs;
    const lastingAge = Math.max(MIN_LASTING_AGE, Math.floor(this.#floors.length * LASTING_SHARE));
    for (const age of [...SLIP_AGES, lastingAge]) {
      if (age >= this.#floors.length) continue;
      const since = (this.#floors.at(-age) as Bound).at;
      const old = new OffsetFit(
        this.#select((at) => at < since),
        this.#prior,
      );
      const recentBounds = this.#select((at) => at >= since);
      const recent = new OffsetFit(recentBounds, loosen(old.drift));

      if (!isFarBetter(old.delayMs + recent.delayMs, wholeMs, age, count)) continue;
      if (age !== lastingAge && isCongestion(old, recent, since)) continue;
      this.#startOver(since, recentBounds, old.drift);
      this.#latest = [];
      this.#refit();
      return;
    }
  }

  #select(test: (at: number) => boolean): { floors: Bound[]; ceilings: Bound[] } {
    return {
      floors: this.#floors.filter(({ at }) => test(at)),
      ceilings: this.#ceilings.filter(({ at }) => test(at)),
    };
  }

  #startOver(since: number, kept: Bounds, drift: Drift): void {
    this.#since = since;
    this.#floors = [...kept.floors];
    this.#ceilings = [...kept.ceilings];
    this.#prior = this.keepsDrift ? loosen(drift) : NO_DRIFT_KNOWN;
  }

  /** Returns whether the reading was the first of its kind in its slot. */
  #keep({ floor, ceiling }: Reading): boolean {
    if (ceiling) this.#lastTripMs = floor.at - ceiling.at;
    const isFirstPing = ceiling !== undefined && keepHighest(this.#ceilings, ceiling, -this.drift);
    return keepHighest(this.#floors, floor, this.drift) || isFirstPing;
  }

  #refit(): void {
    this.#fit = new OffsetFit({ floors: this.#floors, ceilings: this.#ceilings }, this.#prior);
    const { widthMs } = this.#fit;
    if (widthMs === undefined) return;
    // One slow ping among plain readings is believed no more than one wild reading is.
    const isLone = this.#ceilings.length === 1 && this.#fit.floor.settled;
    if (!isLone || widthMs / 2 <= this.#maxTrustMs) this.#widthMs = widthMs;
  }
}

/**
 * Whether a fit that must assume `delayMs` of delay in all is far likelier than one that must
 * assume `otherMs`. Both cover `count` bounds, and they differ over `slots` slots.
 */
function isFarBetter(delayMs: number, otherMs: number, slots: number, count: number): boolean {
  const evidence = count * Math.log(otherMs / delayMs);
  return otherMs - delayMs >= slots * MIN_STEP_MS && evidence >= SLIP_EVIDENCE;
}

/** How badly an edge, lowered by `lowerMs`, explains bounds that it may not have been fitted to. */
function misfitMs(edge: Edge | undefined, bounds: readonly Bound[], lowerMs: number): number {
  if (!edge) return 0;
  return bounds.reduce((sum, { at, value }) => {
    const gapMs = edge.valueAt(at) - lowerMs - value;
    return sum + Math.min(Math.abs(gapMs), MAX_GAP_MS) * (gapMs < 0 ? OVER_WEIGHT : 1);
  }, 0);
}

/** How far a bound typically lies off the line between its neighbours, whatever the fit. */
function roughnessMs(bounds: Bound[]): number {
  const offs = Float64Array.from(bounds.slice(2), (after, index) => {
    const [before, { at, value }] = bounds.slice(index) as [Bound, Bound];
    const share = (at - before.at) / (after.at - before.at);
    return Math.abs(before.value + share * (after.value - before.value) - value);
  });
  return nearestRank(offs.sort(), 666);
}

/** Turns a fitted drift into what is assumed of the drift after a slip. */
function loosen({ value, spread }: Drift): Drift {
  return { value, spread: Math.min(Math.max(spread / 2, MIN_SPREAD), NO_DRIFT_KNOWN.spread) };
}

function isOver(edge: Edge | undefined, bound: Bound | undefined): boolean {
  return edge !== undefined && bound !== undefined && bound.value > edge.valueAt(bound.at);
}

/** A slip moves floor and ceiling together. A slower network only moves them apart. */
function isCongestion(old: OffsetFit, recent: OffsetFit, at: number): boolean {
  if (!old.ceiling || !recent.ceiling) return false;
  const floorRise = recent.floor.valueAt(at) - old.floor.valueAt(at);
  const ceilingRise = old.ceiling.valueAt(at) - recent.ceiling.valueAt(at);
  return ceilingRise - floorRise > Math.abs(ceilingRise + floorRise) / 2;
}

/** Puts a bound in its slot, unless a higher one is there. Returns whether the slot was empty. */
function keepHighest(bounds: Bound[], bound: Bound, slope: number): boolean {
  const slot = Math.floor(bound.at / SLOT_MS);
  const index = bounds.findLastIndex(({ at }) => Math.floor(at / SLOT_MS) <= slot);
  const held = bounds[index];
  if (held && Math.floor(held.at / SLOT_MS) === slot) {
    if (bound.value - held.value > slope * (bound.at - held.at)) bounds[index] = bound;
    return false;
  }
  bounds.splice(index + 1, 0, bound);
  if (bounds.length > MAX_SLOTS) bounds.shift();
  return true;
}
