// Turns `timeOf` or `durationOf` into a start and an end for each item, in the items' own time.

import { checkFunction, checkNumber, MAX_TIME_MS } from '../../base/check';
import { rangeError, withCode } from '../../base/errors';

type Measure<T> = (item: T, index: number) => number;

export type TimeOptions<T> =
  | {
      /** Gives an item's timestamp in ms. The item is due that long after `origin`. */
      timeOf: Measure<T>;
      /**
       * If `timeOf` jumps by more than this, either way, the timestamps are taken to have
       * restarted. The item then follows the last one at the usual distance.
       */
      maxGapMs?: number | undefined;
      durationOf?: undefined;
    }
  | {
      /** Gives an item's length in ms. Each item is due when the one before it ends. */
      durationOf: Measure<T>;
      timeOf?: undefined;
      maxGapMs?: undefined;
    };

export interface Span {
  start: number;
  /** With `timeOf`, an item has no length. */
  end: number;
  /** Whether the timestamps broke just before this item. */
  afterBreak: boolean;
}

export type SpanOf<T> = (item: T, index: number) => Span;

export function spansFrom<T>({ timeOf, durationOf, maxGapMs }: TimeOptions<T>): SpanOf<T> {
  if ((timeOf === undefined) === (durationOf === undefined)) {
    const message = `pace() needs one of timeOf and durationOf; got ${timeOf ? 'both' : 'neither'}`;
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  if (timeOf !== undefined) return spliced(checked('timeOf', timeOf, -MAX_TIME_MS), maxGapMs);
  if (maxGapMs !== undefined) {
    const message = 'maxGapMs needs timeOf: with durationOf there are no timestamps to break';
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  return endToEnd(checked('durationOf', durationOf as Measure<T>, 0));
}

function endToEnd<T>(durationOf: Measure<T>): SpanOf<T> {
  let end = 0;
  return (item, index) => {
    const start = end;
    end += durationOf(item, index);
    return { start, end, afterBreak: false };
  };
}

/**
 * Where the timestamps break, the next item is placed one step after the last, as if they had not.
 */
function spliced<T>(timeOf: Measure<T>, maxGapMs = Infinity): SpanOf<T> {
  if (checkNumber('maxGapMs', maxGapMs, 0, Infinity) === 0) {
    throw rangeError('maxGapMs', 'above 0', maxGapMs);
  }
  let splice = { stamp: 0, time: 0 };
  let lastStamp: number | undefined;
  let stepMs = 0;
  let time = 0;
  return (item, index) => {
    const stamp = timeOf(item, index);
    const gapMs = stamp - (lastStamp ?? stamp);
    const afterBreak = Math.abs(gapMs) > maxGapMs;
    if (afterBreak) splice = { stamp, time: time + stepMs };
    else stepMs = Math.max(0, gapMs);
    lastStamp = stamp;
    time = splice.time + (stamp - splice.stamp);
    return { start: time, end: time, afterBreak };
  };
}

function checked<T>(name: string, measure: Measure<T>, min: number): Measure<T> {
  checkFunction(name, measure);
  return (item, index) =>
    checkNumber(`The result of ${name} for item ${index}`, measure(item, index), min, MAX_TIME_MS);
}
