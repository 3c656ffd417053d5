import { MIN_BOUNDS } from './envelope';
import { Grain } from './grain';
import { SLOT_MS, Track } from './track';

/** The young track is replaced by a new one once it has had this many slots of readings. */
const YOUTH_SLOTS = 32;
/** Pings are forgotten when none has come for `YOUTH_SLOTS` slots, and for this many usual gaps. */
const PING_GAPS = 4;
/** Pings are regular if two gaps in a row differ by no more than this share. */
const REGULAR_SHARE = 0.05;
/** An error this small is never a reason for doubt, however clean the readings are. */
const CLOSE_MS = 2;
/** The freshest of n good readings is hardly ever staler than `RARE` × the noise / n. */
const RARE = 12;

/**
 * Follows a source with two tracks (track.ts defines the words). The old track is precise, since it
 * draws on a long past, but any part of that past may mislead it. The young one knows only the last
 * few seconds, and takes over when it explains them far better. So whatever the source did earlier,
 * the estimate recovers.
 */
export class SyncEstimator {
  readonly #maxTrustMs: number;
  readonly #grain = new Grain();
  #old: Track;
  #young: Track;
  #youngSlots = 0;
  #slot = Number.NaN;
  #lastPingAt: number | undefined;
  #pingGapMs = 0;
  #pingsAreRegular = false;
  /** How many readings in a row have been near the estimate. */
  #streak = 0;

  /** No reading that is more than `maxTrustMs` ahead of the estimate is believed on its own. */
  constructor(maxTrustMs: number) {
    this.#maxTrustMs = maxTrustMs;
    this.#old = new Track(maxTrustMs);
    this.#old.keepsDrift = true;
    this.#young = new Track(maxTrustMs);
  }

  get hasEstimate(): boolean {
    return this.#old.hasEstimate;
  }

  get drift(): number {
    return this.#old.drift;
  }

  get roundTripMs(): number | undefined {
    return this.#old.roundTripMs;
  }

  get spacingMs(): number {
    return this.#old.spacingMs;
  }

  get grainMs(): number {
    return this.#old.grainMs;
  }

  offsetAt(at: number): number {
    return this.#old.offsetAt(at);
  }

  /** Takes a reading, as `Track` does, at the base's time `now`. */
  observe(now: number, time: number, at: number, sentAt?: number): boolean {
    if (sentAt !== undefined) this.#notePing(now, time, (sentAt + at) / 2);
    else if (this.#pingsHaveEnded(now)) this.#forgetPings();
    const isKept = this.#old.observe(time, at, sentAt);
    this.#young.observe(time, at, sentAt);
    const slot = Math.floor(now / SLOT_MS);
    const tookOver = slot !== this.#slot && this.#judge();
    this.#slot = slot;
    const staleMs = (sentAt ?? at) + this.offsetAt(at) - time - this.grainMs;
    this.#streak = isKept && staleMs < SLOT_MS ? this.#streak + 1 : 0;
    return isKept || tookOver;
  }

  /** The source has stood still, so the next reading says where it is. */
  startOver(): void {
    this.#old.startOver();
    this.#renewYoung();
  }

  /** Whether the latest readings and both tracks agree, and `errorMs` is within their noise. */
  vouchesFor(errorMs: number, now: number): boolean {
    const old = this.#old;
    const young = this.#young;
    if (old.slots < MIN_BOUNDS || this.#streak < MIN_BOUNDS) return false;
    // Half the round trip is part of the estimate, and only pings can confirm it.
    const pingAgeMs = old.knowsPings ? now - (this.#lastPingAt as number) : 0;
    if (pingAgeMs > PING_GAPS * Math.max(this.#pingGapMs, 2 * SLOT_MS)) return false;
    const { noiseMs } = old;
    const isComparable = young.slots >= 2 * MIN_BOUNDS;
    const apartMs = isComparable ? young.floorAt(now) - old.floorAt(now) : 0;
    return (
      Math.abs(errorMs) <= Math.max(CLOSE_MS, noiseMs) &&
      Math.abs(apartMs) <= Math.max(CLOSE_MS, 2 * noiseMs) &&
      [2, MIN_BOUNDS].every((n) => old.leastGapMs(n) <= Math.max(CLOSE_MS, (RARE * noiseMs) / n))
    );
  }

  /** Compares the two tracks, once in each slot. Returns whether the young one took over. */
  #judge(): boolean {
    const young = this.#young;
    const isGrown = ++this.#youngSlots >= YOUTH_SLOTS;
    const takesOver = young.refutes(this.#old, isGrown && young.slots > YOUTH_SLOTS / 2);
    if (takesOver) {
      young.succeed(this.#old);
      this.#old = young;
    }
    if (takesOver || isGrown) this.#renewYoung();
    return takesOver;
  }

  #renewYoung(): void {
    this.#young = new Track(this.#maxTrustMs);
    this.#young.grainMs = this.grainMs;
    this.#youngSlots = 0;
  }

  #notePing(now: number, time: number, at: number): void {
    const gapMs = now - (this.#lastPingAt ?? now);
    this.#pingsAreRegular = Math.abs(gapMs - this.#pingGapMs) <= REGULAR_SHARE * gapMs;
    this.#pingGapMs = gapMs;
    this.#lastPingAt = now;
    this.#old.grainMs = this.#young.grainMs = this.#grain.observe(time, at);
  }

  #pingsHaveEnded(now: number): boolean {
    if (!this.#old.knowsPings) return false;
    const gapMs = this.#pingsAreRegular ? this.#pingGapMs : 0;
    const patienceMs = Math.max(YOUTH_SLOTS * SLOT_MS, PING_GAPS * gapMs);
    return now - (this.#lastPingAt as number) > patienceMs;
  }

  #forgetPings(): void {
    this.#old.forgetPings();
    this.#young.forgetPings();
  }
}
