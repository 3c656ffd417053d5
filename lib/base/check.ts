// Checks for the arguments that users pass. Each returns the value that it checked, or throws an
// error that names it.

import { rangeError, show, typeError, withCode } from './errors';

/** Checks a number within [min, max]. It must be finite unless `max` is given as `Infinity`. */
export function checkNumber(
  name: string,
  value: unknown,
  min = -Number.MAX_VALUE,
  max = Number.MAX_VALUE,
): number {
  if (typeof value !== 'number') throw typeError(name, 'a number', value);
  if (value >= min && value <= max) return value;
  throw rangeError(name, describeRange(min, max), value);
}

function describeRange(min: number, max: number): string {
  if (max < Number.MAX_VALUE) return `from ${min} to ${max}`;
  if (max === Infinity) return `${min} or more`;
  return min === -Number.MAX_VALUE ? 'finite' : `finite and ${min} or more`;
}

export function checkInteger(
  name: string,
  value: unknown,
  min: number,
  max = Number.MAX_VALUE,
): number {
  const number = checkNumber(name, value, min, max);
  if (Math.floor(number) !== number) throw rangeError(name, 'a whole number', value);
  return number;
}

export function checkBoolean(name: string, value: unknown): boolean {
  if (typeof value !== 'boolean') throw typeError(name, 'true or false', value);
  return value;
}

export function checkChoice<T extends string>(
  name: string,
  value: unknown,
  choices: readonly T[],
): T {
  if (choices.includes(value as T)) return value as T;
  const fail = typeof value === 'string' ? rangeError : typeError;
  throw fail(name, `one of ${choices.map(show).join(', ')}`, value);
}

export function checkFunction<F>(name: string, value: F): F {
  if (typeof value !== 'function') throw typeError(name, 'a function', value);
  return value;
}

export function checkOptionalFunction<F>(name: string, value: F | undefined): F | undefined {
  return value === undefined ? undefined : checkFunction(name, value);
}

/**
 * The largest time that we accept. It leaves room for `Date.now()`. Far beyond it, a double could
 * not tell two slots apart.
 */
export const MAX_TIME_MS = 1e13;

/** Negative times are allowed, because a clock can show them, as during the count-in to a song. */
export function checkTime(name: string, value: unknown): number {
  return checkNumber(name, value, -MAX_TIME_MS, MAX_TIME_MS);
}

export function checkOrigin(origin: unknown): number {
  return checkTime('origin', origin);
}

/** Checks by shape, so that an object from another realm or a test double passes. */
export function checkMethods<T>(name: string, value: T, kind: string, methods: string[]): T {
  const object = Object(value) as Record<string, unknown>;
  if (methods.every((method) => typeof object[method] === 'function')) return value;
  throw typeError(name, kind, value);
}

export function checkSignal(signal: AbortSignal | undefined): AbortSignal | undefined {
  if (signal === undefined) return undefined;
  const methods = ['addEventListener', 'removeEventListener'];
  return checkMethods('signal', signal, 'an AbortSignal', methods);
}

/** Checks that `options` is an object with no key outside `known`, so that a typo is an error. */
export function checkOptions<T extends object>(
  options: T,
  known: readonly (keyof T & string)[],
  name = 'options',
): T {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw typeError(name, 'an object', options);
  }
  for (const key in options) {
    if (known.includes(key)) continue;
    const found = `${show(key)} (${show(options[key])})`;
    const message = `Unknown option ${found}; the options are ${known.join(', ')}`;
    throw withCode(new TypeError(message), 'ERR_UNKNOWN_OPTION');
  }
  return options;
}
