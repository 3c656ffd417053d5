// Reads numbers as people type them: with spaces, units or a decimal comma.

import { checkInteger } from '../base/check';
import { rangeError, show } from '../base/errors';
import { parseFiniteRate } from '../schedule/rate';

const HERTZ = new Map(Object.entries({ '': 1, hz: 1, fps: 1, khz: 1000 }));
const MILLISECONDS = new Map(
  Object.entries({ us: 0.001, µs: 0.001, μs: 0.001, ms: 1, s: 1000, sec: 1000, min: 60_000 }),
);

function split(text: string): [amount: string, unit: string] {
  const lower = text.trim().toLowerCase();
  const at = lower.search(/\p{L}|$/u);
  return [lower.slice(0, at).trim(), lower.slice(at)];
}

/** NaN if `amount` is not a plain decimal. */
function readDecimal(flag: string, amount: string): number {
  if (/^[1-9]\d{0,2},\d{3}$/.test(amount)) {
    const choices = `${amount.replace(',', '')} or ${amount.replace(',', '.')}`;
    throw new Error(
      `${flag} ${show(amount)} is ambiguous, as the comma may group thousands or mark decimals; write ${choices}`,
    );
  }
  return /^(\d+[.,]?\d*|[.,]\d+)$/.test(amount) ? Number(amount.replace(',', '.')) : NaN;
}

export function readFps(flag: string, text: string): number {
  const [amount, unit] = split(text);
  const [frames = NaN, seconds = 1, ...more] = amount
    .split('/')
    .map((part) => readDecimal(flag, part.trim()));
  const fps = (frames / seconds) * (HERTZ.get(unit) ?? NaN);
  if (Number.isNaN(fps) || more.length > 0) {
    throw rangeError(flag, 'a rate such as 144, 59.94, 60Hz or 60000/1001', text);
  }
  return parseFiniteRate(flag, fps).fps;
}

export function readMilliseconds(flag: string, text: string, bareUnit: 'ms' | 's'): number {
  const [amount, unit] = split(text);
  const ms = readDecimal(flag, amount) * (MILLISECONDS.get(unit || bareUnit) ?? NaN);
  if (Number.isFinite(ms)) return ms;
  throw rangeError(flag, `0 or more, in ${bareUnit} or with a unit (us, ms, s, min)`, text);
}

export function readCount(flag: string, text: string, min: number, max: number): number {
  if (!/^\s*\d+\s*$/.test(text)) throw rangeError(flag, 'a whole number, in digits alone', text);
  return checkInteger(flag, Number(text), min, max);
}
