import { checkNumber } from '../base/check';
import { rangeError, typeError } from '../base/errors';

/** Frames per second: a number, a string (`'59.94'`, `'60000/1001'`) or `Infinity` for uncapped. */
export type Rate = number | string;

/** A rate kept as a fraction, `frames` in `spanMs`, so that 60000/1001 fps has no rounding. */
export interface ExactRate {
  readonly fps: number;
  /** 0 when uncapped. */
  readonly periodMs: number;
  readonly frames: number;
  readonly spanMs: number;
}

const MIN_FPS = 0.001;
const MAX_FPS = 100_000;
const RATE_TEXT = /^\s*(\d+\.?\d*|\.\d+)\s*(?:\/\s*(\d+\.?\d*)\s*)?$/;
const RECENT_RATES = 8;
const recent: ExactRate[] = [];

export const UNCAPPED: ExactRate = { fps: Infinity, periodMs: 0, frames: 1, spanMs: 0 };

export function parseRate(name: string, rate: unknown): ExactRate {
  return rate === Infinity ? UNCAPPED : parseBounded(name, rate, ', or Infinity');
}

/** For rates that cannot be uncapped, such as a tick rate or a refresh rate. */
export function parseFiniteRate(name: string, rate: unknown): ExactRate {
  return parseBounded(name, rate, '');
}

function parseBounded(name: string, rate: unknown, alternative: string): ExactRate {
  const [frames, seconds] = readFraction(name, rate);
  const fps = frames / seconds;
  if (!(fps >= MIN_FPS && fps <= MAX_FPS)) {
    throw rangeError(name, `from ${MIN_FPS} to ${MAX_FPS}${alternative}`, rate);
  }
  const spanMs = 1000 * seconds;
  return shared({ fps, periodMs: spanMs / frames, frames, spanMs });
}

/**
 * Lets loops with the same rate share one object. With an object each, every frame of a crowd would
 * have one more cache miss.
 */
function shared(rate: ExactRate): ExactRate {
  const same = recent.find(
    ({ frames, spanMs }) => frames === rate.frames && spanMs === rate.spanMs,
  );
  if (same) return same;
  if (recent.push(rate) > RECENT_RATES) recent.shift();
  return rate;
}

function readFraction(name: string, rate: unknown): [frames: number, seconds: number] {
  if (typeof rate === 'number') return [rate, 1];
  const expected = 'a number, or a string such as "59.94" or "60000/1001"';
  if (typeof rate !== 'string') throw typeError(name, expected, rate);
  const match = RATE_TEXT.exec(rate);
  if (!match) throw rangeError(name, expected, rate);
  return [Number(match[1]), Number(match[2] ?? 1)];
}

export function parsePeriod(name: string, value: unknown): ExactRate {
  const periodMs = checkNumber(name, value, 1000 / MAX_FPS, 1000 / MIN_FPS);
  return { fps: 1000 / periodMs, periodMs, frames: 1, spanMs: periodMs };
}
