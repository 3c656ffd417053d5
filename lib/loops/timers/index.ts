// frame-pacer/timers: Node's timer functions, on precise waits.

import { type SleepOptions, sleep } from '../../wait/sleep';
import { clear, Timeout, toDelayMs } from './timeout';

export type { Timeout };

/** Calls back once, after `delay` ms and never sooner. The delay keeps its fraction. */
export function setTimeout<Args extends unknown[]>(
  callback: (...args: Args) => void,
  delay?: number,
  ...args: Args
): Timeout;
// biome-ignore lint/suspicious/noConfusingVoidType: this is the type of a promise's `resolve`
export function setTimeout(callback: (_: void) => void, delay?: number): Timeout;
export function setTimeout(callback: () => void, delay?: number, ...args: unknown[]): Timeout {
  return new Timeout(callback, delay, args, false);
}

/** Calls back every `delay` ms, with no drift. Calls that it has missed are skipped. */
export function setInterval<Args extends unknown[]>(
  callback: (...args: Args) => void,
  delay?: number,
  ...args: Args
): Timeout;
// biome-ignore lint/suspicious/noConfusingVoidType: this is the type of a promise's `resolve`
export function setInterval(callback: (_: void) => void, delay?: number): Timeout;
export function setInterval(callback: () => void, delay?: number, ...args: unknown[]): Timeout {
  return new Timeout(callback, delay, args, true);
}

/** Cancels a timeout or an interval, given itself or its id. It takes the runtime's own too. */
export function clearTimeout(timer: Pick<Timeout, 'hasRef'> | string | number | null | undefined) {
  clear(timer);
}

export const clearInterval = clearTimeout;

function promisedTimeout<T = void>(delay?: number, value?: T, options?: SleepOptions): Promise<T> {
  return sleep(toDelayMs(delay), knownOf(options)).then(() => value as T);
}

/**
 * Node ignores an option that it does not know. What is no object is left for `sleep` to refuse.
 */
function knownOf(options: SleepOptions | undefined): SleepOptions | undefined {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) return options;
  const { signal, ref, spinMs, clock } = options;
  return { signal, ref, spinMs, clock };
}

// `util.promisify(setTimeout)` returns this function, and its types look for the second name.
Object.assign(setTimeout, { [Symbol.for('nodejs.util.promisify.custom')]: promisedTimeout });
setTimeout.__promisify__ = promisedTimeout;
