// When each item is due, and what becomes of a late one. It reads no clock.

import { checkChoice, checkFunction, checkNumber, checkOrigin, MAX_TIME_MS } from '../core/check';
import { withCode } from '../core/errors';

type Measure<T> = (item: T, index: number) => number;

export type ScheduleOptions<T> = (
  | {
      /** An item is due at `origin` plus this many ms. */
      timeOf: Measure<T>;
      durationOf?: undefined;
    }
  | {
      /** An item is due when those before it have lasted this many ms each. */
      durationOf: Measure<T>;
      timeOf?: undefined;
    }
) & {
  /** A time on the clock. By default, such that the first item is due as it arrives. */
  origin?: number | undefined;
  /** For an item later than `maxCatchUpMs`: `'catch-up'` moves the schedule, `'skip'` drops it. */
  whenLate?: 'catch-up' | 'skip' | undefined;
  /** An item up to this late goes at once, and the schedule stays. The default is 250. */
  maxCatchUpMs?: number | undefined;
};

/** No real wait ends exactly on time. Without this, `maxCatchUpMs: 0` would find every item late. */
const ON_TIME_MS = 1;

export class ItemSchedule<T> {
  /** Whether the item that was placed last has the same time as the one before it. */
  inChord = false;
  readonly #timeOf: Measure<T>;
  readonly #skips: boolean;
  readonly #maxLateMs: number;
  /** An item's time and the clock's time at which it is due. Every other follows from these. */
  #anchor: { time: number; due: number } | undefined;
  #index = 0;
  #time = Number.NaN;
  #due = 0;

  constructor(options: ScheduleOptions<T>) {
    const { origin, whenLate = 'catch-up', maxCatchUpMs = 250 } = options;
    this.#timeOf = timesFrom(options);
    this.#skips = checkChoice('whenLate', whenLate, ['catch-up', 'skip']) === 'skip';
    this.#maxLateMs = Math.max(checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity), ON_TIME_MS);
    if (origin !== undefined) this.#anchor = { time: 0, due: checkOrigin(origin) };
  }

  /** Takes the next item, which arrived at `now`, and returns when it is due. */
  place(item: T, now: number): number {
    const time = this.#timeOf(item, this.#index++);
    this.inChord = time === this.#time;
    this.#time = time;
    this.#anchor ??= { time: this.#time, due: now };
    this.#due = this.#anchor.due + (this.#time - this.#anchor.time);
    return this.#due;
  }

  /** Whether the item that was placed last still goes out, at `now`. */
  admit(now: number): boolean {
    if (now - this.#due <= this.#maxLateMs) return true;
    if (this.#skips) return false;
    this.#anchor = { time: this.#time, due: now };
    return true;
  }
}

/** Gives each item's checked time, from whichever of the two functions was passed. */
function timesFrom<T>({ timeOf, durationOf }: ScheduleOptions<T>): Measure<T> {
  if ((timeOf === undefined) === (durationOf === undefined)) {
    const message = `pace() needs one of timeOf and durationOf; got ${timeOf ? 'both' : 'neither'}`;
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  if (timeOf !== undefined) return checked('timeOf', timeOf, -MAX_TIME_MS);
  const duration = checked('durationOf', durationOf as Measure<T>, 0);
  let end = 0;
  return (item, index) => {
    const start = end;
    end += duration(item, index);
    return start;
  };
}

function checked<T>(name: string, measure: Measure<T>, min: number): Measure<T> {
  checkFunction(name, measure);
  return (item, index) =>
    checkNumber(`The result of ${name} for item ${index}`, measure(item, index), min, MAX_TIME_MS);
}
