import { realMicrotask } from './real-microtask';

export type ErrorCode =
  | 'ERR_INVALID_ARG_TYPE'
  | 'ERR_UNKNOWN_OPTION'
  | 'ERR_OUT_OF_RANGE'
  | 'ERR_INVALID_STATE'
  | 'ERR_ADDON_UNAVAILABLE'
  | 'ERR_NO_TIMER'
  | 'ERR_UNSUPPORTED'
  | 'ABORT_ERR';

export function withCode<E extends Error>(error: E, code: ErrorCode): E & { code: ErrorCode } {
  return Object.assign(error, { code });
}

/** Names any value in a message, without running code that the value supplies. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export function typeError(name: string, expected: string, value: unknown): TypeError {
  const message = `${name} must be ${expected}; got ${show(value)}`;
  return withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
}

export function rangeError(name: string, expected: string, value: unknown): RangeError {
  const message = `${name} must be ${expected}; got ${show(value)}`;
  return withCode(new RangeError(message), 'ERR_OUT_OF_RANGE');
}

export function stateError(message: string): Error {
  return withCode(new Error(message), 'ERR_INVALID_STATE');
}

export function unsupportedError(message: string): Error {
  return withCode(new Error(message), 'ERR_UNSUPPORTED');
}

export function abortError(message: string, cause?: unknown): Error {
  const error = new Error(message, cause === undefined ? undefined : { cause });
  error.name = 'AbortError';
  return withCode(error, 'ABORT_ERR');
}

/** Raises an error as uncaught without unwinding the caller, which may be serving other waits. */
export function throwUncaught(error: unknown): void {
  realMicrotask(() => {
    throw error;
  });
}
