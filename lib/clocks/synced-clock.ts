import { checkNumber, checkOptions, checkTime } from '../base/check';
import { rangeError, typeError } from '../base/errors';
import type { Clock } from '../wait/clock';
import { AutoAhead } from './auto-ahead';
import { DerivedClock } from './derived-clock';
import { Standstill } from './standstill';
import { SyncEstimator } from './sync-estimator';
import { TimeMap } from './time-map';

export interface SyncedClockOptions {
  /** The clock that it runs on. The default is the real one. */
  clock?: Clock | undefined;
  /**
   * How far ahead of the source to run. The default is 0, and it may be negative. With pings,
   * `'auto'` is far enough for about 98% of messages to arrive before the time that they were sent
   * at.
   */
  aheadMs?: number | 'auto' | undefined;
  /** How much faster or slower than its base it may run, as a share. The default is 0.05. */
  maxSlew?: number | undefined;
  /** A confirmed error beyond this is corrected by a jump. The default is 250. */
  jumpMs?: number | undefined;
  /** Called after each jump, the first included, with this clock's time before and after it. */
  onJump?: ((jump: { from: number; to: number }) => void) | undefined;
}

/** A ping. `time` is the source's, from its reply, and the other two are the base clock's. */
export interface RoundTrip {
  sentAt: number;
  time: number;
  receivedAt: number;
}

export interface SyncStatus {
  /**
   * Whether readings are coming in. While they are not, the clock runs on at the rate it has
   * learned.
   */
  locked: boolean;
  /** Whether the latest readings agree with the estimate, and the clock has reached it. */
  settled: boolean;
  /**
   * How far the clock is ahead of where the readings and `aheadMs` put it. This is corrected
   * gradually.
   */
  errorMs: number;
  /** How much faster than the base the source runs, in parts per million. */
  driftPpm: number;
  /** The quickest recent way out plus the quickest way back. Null until there has been a ping. */
  roundTripMs: number | null;
  /** How often it has jumped. The first reading counts. */
  jumps: number;
}

/** An ordinary correction is spread over at least this long, so that no frame interval shows it. */
const SMOOTHING_MS = 1000;
/** A jump is based on few readings. So for `forMs` after it, errors are corrected more quickly. */
const AFTER_JUMP = { forMs: 1000, smoothingMs: 100 };
/** A smaller change of course is not worth moving a timer for. */
const NEGLIGIBLE_MS = 0.001;
/** The lock is lost after this long without a reading, or this many of their usual gaps. */
const LOCK_MS = 2000;
const LOCK_GAPS = 4;
/** Each reading of a source that has stopped holds the clock for at least this long. */
const MIN_STAND_MS = 1000;
/**
 * The clock runs on a little before it sees that a source has stopped. It waits out an overrun of
 * up to this plus `jumpMs`, and jumps back from a longer one.
 */
const MAX_OVERRUN_MS = 1000;
/** A sound card can say when a sample will play, but nothing is read this far in advance. */
const MAX_FORECAST_MS = 60_000;

/**
 * Follows someone else's time, such as a sound card's or a server's. Give it readings with
 * `observe()`, or pings with `observeRoundTrip()`. It corrects a small error by running slightly
 * faster or slower, which is called slewing, and a large one by a jump.
 */
export class SyncedClock extends DerivedClock {
  readonly #maxSlew: number;
  readonly #jumpMs: number;
  readonly #onJump: SyncedClockOptions['onJump'];
  #estimator: SyncEstimator;
  #standstill = new Standstill();
  #autoAhead = new AutoAhead();
  #aheadMs: number;
  #aheadIsAuto: boolean;
  /** It ran past the time at which the source stopped, and stands until the source gets there. */
  #waiting = false;
  /** The part of the error that comes from `aheadMs` or a stop, and so is no reason to jump. */
  #intendedErrorMs = 0;
  #lastReadingAt = -Infinity;
  #jumps = 0;
  #jumpedAt = -Infinity;
  #baseJumpsSeen = 0;

  constructor(options: SyncedClockOptions = {}) {
    checkOptions(options, ['clock', 'aheadMs', 'maxSlew', 'jumpMs', 'onJump']);
    const { clock, aheadMs = 0, maxSlew = 0.05, jumpMs = 250, onJump } = options;
    super(clock);
    this.#aheadIsAuto = aheadMs === 'auto';
    this.#aheadMs = aheadMs === 'auto' ? 0 : checkAhead(aheadMs);
    if (onJump !== undefined && typeof onJump !== 'function') {
      throw typeError('onJump', 'a function', onJump);
    }
    this.#onJump = onJump;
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

  set aheadMs(ms: number | 'auto') {
    if (ms !== 'auto') checkAhead(ms);
    const now = this.#readBase();
    this.#aheadIsAuto = ms === 'auto';
    this.#moveAhead(ms === 'auto' ? this.#autoAhead.ms : ms);
    if (this.#estimator.hasEstimate) this.#approach(now);
  }

  /**
   * Takes a reading: the source had reached `time` by the base clock's time `at`, by default now.
   */
  observe(time: number, at?: number): void {
    const now = this.#readBase();
    checkTime('time', time);
    this.#follow(now, time, at === undefined ? now : checkBaseTime('at', at, now));
  }

  /** Takes a ping. Unlike a plain reading, it lets the clock allow for the network's delay. */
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

  /** How well the clock is following its source. */
  status(): SyncStatus {
    const now = this.#readBase();
    const { drift, roundTripMs, spacingMs } = this.#estimator;
    const locked = now - this.#lastReadingAt <= Math.max(LOCK_MS, LOCK_GAPS * spacingMs);
    const errorMs = this.#errorAt(now);
    return {
      locked,
      settled: locked && !this.#waiting && this.#estimator.vouchesFor(errorMs, now),
      errorMs,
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
    this.#standstill = new Standstill();
    this.#autoAhead = new AutoAhead();
    this.#waiting = false;
    this.#lastReadingAt = -Infinity;
  }

  /**
   * Reads the base clock. If that has jumped, all readings are forgotten, as they no longer apply.
   */
  #readBase(): number {
    const { base } = this.timeline;
    if (base.jumps !== this.#baseJumpsSeen) this.#forget();
    this.#baseJumpsSeen = base.jumps;
    return base.now();
  }

  #follow(now: number, time: number, at: number, sentAt?: number): void {
    const estimator = this.#estimator;
    const isFirst = !estimator.hasEstimate;
    const errorBeforeMs = this.#errorAt(now);
    const motion = this.#standstill.observe(time, at);
    if (motion === 'resumed') estimator.startOver();
    // A plain reading that repeats the last says nothing new, and would only look stale.
    const isNews = motion !== 'stopped' && (motion !== 'repeated' || sentAt !== undefined);
    if (isNews && !estimator.observe(now, time, at, sentAt)) return;
    this.#lastReadingAt = now;
    this.#intendedErrorMs = clamp(this.#intendedErrorMs, 0, errorBeforeMs);
    if (motion === 'stopped' && !this.#waiting) {
      this.#waiting = true;
      // Only a short overrun is waited for. A long one, or a seek, needs a jump.
      const overrunMs = Math.min(now - this.#standstill.since, MAX_OVERRUN_MS);
      this.#intendedErrorMs = clamp(this.#errorAt(now), 0, overrunMs);
    }
    if (isNews && sentAt !== undefined) {
      const arrivedAt = time + estimator.grainMs - estimator.offsetAt(sentAt);
      this.#autoAhead.observe(sentAt, clamp(arrivedAt, sentAt, at), at);
      if (this.#aheadIsAuto) this.#moveAhead(this.#autoAhead.ms);
    }
    const errorMs = this.#errorAt(now);
    const strayMs = errorMs - clamp(errorMs, 0, this.#intendedErrorMs);
    if (isFirst || Math.abs(strayMs) > this.#jumpMs) this.#jump(now);
    else this.#approach(now);
  }

  #moveAhead(ms: number): void {
    this.#intendedErrorMs -= ms - this.#aheadMs;
    this.#aheadMs = ms;
  }

  #jump(now: number): void {
    const jump = { from: this.timeline.map.fromBase(now), to: this.#targetAt(now) };
    this.#jumps += 1;
    this.#jumpedAt = now;
    this.#intendedErrorMs = 0;
    this.#waiting = this.#standstill.stoppedAt !== undefined;
    this.timeline.jump(this.#standAt(now, jump.to, 0));
    const onJump = this.#onJump;
    onJump?.(jump);
  }

  #approach(now: number): void {
    const errorMs = this.#errorAt(now);
    this.#waiting &&= this.#standstill.stoppedAt !== undefined || errorMs > NEGLIGIBLE_MS;
    if (!this.#waiting) this.#slew(now);
    else this.timeline.steer(this.#standAt(now, this.timeline.map.fromBase(now), errorMs));
  }

  /**
   * A map that stands at `time` until the source has made up `errorMs`, and then runs. If the
   * source has stopped, it stands only until the next readings are overdue. Those may come from a
   * loop on this very clock, which could never see the source go on if the clock stood for good.
   */
  #standAt(now: number, time: number, errorMs: number): TimeMap {
    const { drift, spacingMs } = this.#estimator;
    const rate = this.#limit(drift);
    const isStopped = this.#standstill.stoppedAt !== undefined;
    const standMs = isStopped ? Math.max(MIN_STAND_MS, LOCK_GAPS * spacingMs) : errorMs / rate;
    return new TimeMap(now, time, rate, standMs > 0 ? 0 : rate, standMs);
  }

  #slew(now: number): void {
    const { map } = this.timeline;
    const { drift } = this.#estimator;
    const errorMs = this.#errorAt(now);
    const rate = this.#limit(drift);
    const hasJustJumped = now - this.#jumpedAt < AFTER_JUMP.forMs;
    const overMs = hasJustJumped ? AFTER_JUMP.smoothingMs : SMOOTHING_MS;
    // A correction that is under way keeps its pace. If it slowed as the error shrank, it would
    // never end.
    const pace = Math.max(Math.abs(errorMs) / overMs, -Math.sign(errorMs) * map.slewAt(now));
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
    return (this.#standstill.stoppedAt ?? now + this.#estimator.offsetAt(now)) + this.#aheadMs;
  }

  #errorAt(now: number): number {
    return this.#estimator.hasEstimate ? this.timeline.map.fromBase(now) - this.#targetAt(now) : 0;
  }
}

/** The two ends may come in either order. */
function clamp(value: number, end: number, otherEnd: number): number {
  return Math.min(Math.max(value, Math.min(end, otherEnd)), Math.max(end, otherEnd));
}

function checkAhead(ms: unknown): number {
  if (typeof ms !== 'number') throw typeError('aheadMs', "a number or 'auto'", ms);
  return checkTime('aheadMs', ms);
}

function checkPing(ping: RoundTrip): RoundTrip {
  if (typeof ping === 'object' && ping !== null) return ping;
  throw typeError('The ping', 'an object with sentAt, time and receivedAt', ping);
}

function checkBaseTime(name: string, value: number, now: number): number {
  if (checkTime(name, value) <= now + MAX_FORECAST_MS) return value;
  throw rangeError(name, `a time on the base clock, whose now() is ${now}`, value);
}
