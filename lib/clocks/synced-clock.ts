import { checkNumber, checkOptions, checkTime } from '../core/check';
import type { Clock } from '../core/clock';
import { rangeError, typeError } from '../core/errors';
import { DerivedClock } from './derived-clock';
import { SyncEstimator } from './sync-estimator';
import { TimeMap } from './time-map';

export interface SyncedClockOptions {
  /** The clock that it runs on. The default is the real one. */
  clock?: Clock | undefined;
  /** How far ahead of the source to run. The default is 0, and it may be negative. */
  aheadMs?: number | undefined;
  /** The most that it runs faster or slower than its base, as a share. The default is 0.05. */
  maxSlew?: number | undefined;
  /** A confirmed error beyond this is corrected by a jump. The default is 250. */
  jumpMs?: number | undefined;
}

/** A ping. `time` is the source's, from its reply, and the other two are the base clock's. */
export interface RoundTrip {
  sentAt: number;
  time: number;
  receivedAt: number;
}

export interface SyncStatus {
  /** Whether readings are coming in. While they are not, the clock coasts. */
  locked: boolean;
  /** How far the clock is ahead of where the readings and `aheadMs` put it. It slews this away. */
  errorMs: number;
  /** How much faster than the base the source runs, in parts per million. */
  driftPpm: number;
  /** The quickest recent way out plus the quickest way back. Null until there has been a ping. */
  roundTripMs: number | null;
  /** How often it has jumped. The first reading counts. */
  jumps: number;
}

/** A correction is spread over at least this long, so that no frame interval shows it. */
const SMOOTHING_MS = 1000;
/** A smaller change of course is not worth moving a timer for. */
const NEGLIGIBLE_MS = 0.001;
/** The lock is lost after this long without a reading, or this many of their usual gaps. */
const LOCK_MS = 2000;
const LOCK_GAPS = 4;
/** A sound card can say when a sample will play, but nothing is read this far in advance. */
const MAX_FORECAST_MS = 60_000;

/** Follows someone else's time, such as a sound card's or a server's, from readings of it. */
export class SyncedClock extends DerivedClock {
  readonly #maxSlew: number;
  readonly #jumpMs: number;
  #estimator: SyncEstimator;
  #aheadMs: number;
  /** The part of the error that comes from changes of `aheadMs`, and so is no reason to jump. */
  #intendedErrorMs = 0;
  #lastReadingAt = -Infinity;
  #jumps = 0;
  #baseJumpsSeen = 0;

  constructor(options: SyncedClockOptions = {}) {
    checkOptions(options, ['clock', 'aheadMs', 'maxSlew', 'jumpMs']);
    const { clock, aheadMs = 0, maxSlew = 0.05, jumpMs = 250 } = options;
    super(clock);
    this.#aheadMs = checkTime('aheadMs', aheadMs);
    this.#maxSlew = checkNumber('maxSlew', maxSlew, 1e-6, 0.5);
    this.#jumpMs = checkNumber('jumpMs', jumpMs, 1, Infinity);
    this.#estimator = new SyncEstimator(jumpMs);
  }

  get [Symbol.toStringTag](): string {
    return 'SyncedClock';
  }

  /** How far ahead of the source it runs. It slews to a new value, however far that is. */
  get aheadMs(): number {
    return this.#aheadMs;
  }

  set aheadMs(ms: number) {
    const changeMs = checkTime('aheadMs', ms) - this.#aheadMs;
    this.#aheadMs = ms;
    const now = this.#readBase();
    if (!this.#estimator.hasEstimate) return;
    this.#intendedErrorMs -= changeMs;
    this.#slew(now);
  }

  /** The source had reached `time` by the base's time `at`, which is now by default. */
  observe(time: number, at?: number): void {
    const now = this.#readBase();
    checkTime('time', time);
    this.#follow(now, time, at === undefined ? now : checkBaseTime('at', at, now));
  }

  observeRoundTrip(ping: RoundTrip): void {
    const now = this.#readBase();
    // Other keys are allowed, since a reply is often passed on whole.
    const { sentAt, time, receivedAt } = checkPing(ping);
    checkBaseTime('sentAt', sentAt, now);
    checkTime('time', time);
    if (checkBaseTime('receivedAt', receivedAt, now) < sentAt) {
      throw rangeError('receivedAt', `no earlier than sentAt (${sentAt})`, receivedAt);
    }
    this.#follow(now, time, receivedAt, sentAt);
  }

  status(): SyncStatus {
    const now = this.#readBase();
    const { drift, roundTripMs, spacingMs } = this.#estimator;
    return {
      locked: now - this.#lastReadingAt <= Math.max(LOCK_MS, LOCK_GAPS * spacingMs),
      errorMs: this.#errorAt(now),
      driftPpm: drift * 1e6,
      roundTripMs: roundTripMs ?? null,
      jumps: this.#jumps,
    };
  }

  /** Forgets every reading. It goes on at its base's rate, and jumps to the next reading. */
  reset(): void {
    const now = this.#readBase();
    this.#forget();
    this.timeline.steer(new TimeMap(now, this.timeline.map.fromBase(now), 1));
  }

  #forget(): void {
    this.#estimator = new SyncEstimator(this.#jumpMs);
    this.#lastReadingAt = -Infinity;
  }

  /** The base's time. Readings from before a jump of the base no longer apply, so they go here. */
  #readBase(): number {
    const { base } = this.timeline;
    if (base.jumps !== this.#baseJumpsSeen) this.#forget();
    this.#baseJumpsSeen = base.jumps;
    return base.now();
  }

  #follow(now: number, time: number, at: number, sentAt?: number): void {
    const isFirst = !this.#estimator.hasEstimate;
    const errorBeforeMs = this.#errorAt(now);
    if (!this.#estimator.observe(time, at, sentAt)) return;
    this.#lastReadingAt = now;
    this.#intendedErrorMs = clamp(this.#intendedErrorMs, 0, errorBeforeMs);
    const errorMs = this.#errorAt(now);
    const strayMs = errorMs - clamp(errorMs, 0, this.#intendedErrorMs);
    if (isFirst || Math.abs(strayMs) > this.#jumpMs) this.#jump(now);
    else this.#slew(now);
  }

  #jump(now: number): void {
    this.#jumps += 1;
    this.#intendedErrorMs = 0;
    this.timeline.jump(new TimeMap(now, this.#targetAt(now), this.#limit(this.#estimator.drift)));
  }

  #slew(now: number): void {
    const { map } = this.timeline;
    const { drift } = this.#estimator;
    const errorMs = this.#errorAt(now);
    const rate = this.#limit(drift);
    // A correction that is under way keeps its pace. Slowing with the error, it would never end.
    const pace = Math.max(Math.abs(errorMs) / SMOOTHING_MS, -Math.sign(errorMs) * map.slewAt(now));
    const slewRate = this.#limit(drift - Math.sign(errorMs) * pace);
    const slewMs = slewRate === rate ? 0 : Math.abs(errorMs / (slewRate - rate));
    const next = new TimeMap(now, map.fromBase(now), rate, slewRate, slewMs);
    const later = now + Math.max(slewMs, SMOOTHING_MS);
    const changeMs = Math.abs(next.fromBase(later) - map.fromBase(later));
    if (rate !== map.rate || changeMs > NEGLIGIBLE_MS) this.timeline.steer(next);
  }

  /** The rate for a drift, within what `maxSlew` allows. */
  #limit(drift: number): number {
    return 1 + clamp(drift, -this.#maxSlew, this.#maxSlew);
  }

  #targetAt(now: number): number {
    return now + this.#estimator.offsetAt(now) + this.#aheadMs;
  }

  #errorAt(now: number): number {
    return this.#estimator.hasEstimate ? this.timeline.map.fromBase(now) - this.#targetAt(now) : 0;
  }
}

/** The two ends may come in either order. */
function clamp(value: number, end: number, otherEnd: number): number {
  return Math.min(Math.max(value, Math.min(end, otherEnd)), Math.max(end, otherEnd));
}

function checkPing(ping: RoundTrip): RoundTrip {
  if (typeof ping === 'object' && ping !== null) return ping;
  throw typeError('The ping', 'an object with sentAt, time and receivedAt', ping);
}

function checkBaseTime(name: string, value: number, now: number): number {
  if (checkTime(name, value) <= now + MAX_FORECAST_MS) return value;
  throw rangeError(name, `a time on the base clock, whose now() is ${now}`, value);
}
