import { checkFunction, MAX_TIME_MS } from '../../base/check';
import { throwUncaught } from '../../base/errors';
import { host } from '../../platform/host';
import type { Scope } from '../../platform/host-types';
import { resolveWait } from '../../wait/sleep';
import { TimerWait } from './timer-wait';

/**
 * Our ids lie above any of the runtime's, so the two never clash. If one of ours is given to a
 * browser's own `clearTimeout`, that keeps only its low 32 bits. Those make a negative number, so
 * no other timer is cleared by mistake.
 */
const FIRST_ID = 2 ** 48 + 2 ** 31;
let nextId = FIRST_ID;
/** The running timers whose id has been asked for. */
const timersById = new Map<number, Timeout>();

/**
 * @internal Coerces as Node does. If the delay is missing, negative or not a number, a timeout has
 * none. An interval then gets Node's 1 ms, since one of 0 would take a whole core.
 */
export function toDelayMs(delay: unknown, repeats = false): number {
  const ms = ((delay ?? NaN) as number) * 1;
  if (ms > 0) return Math.min(ms, MAX_TIME_MS);
  return repeats && ms !== 0 ? 1 : 0;
}

/** @internal Clears one of our timers, or hands the runtime one of its own. */
export function clear(timer: unknown): void {
  const id = typeof timer === 'number' || typeof timer === 'string' ? Number(timer) : 0;
  if (timer instanceof Timeout) timer.close();
  else if (id >= FIRST_ID) timersById.get(id)?.close();
  else clearForeign(timer as number);
}

const clearAtLoad = globalThis.clearTimeout;
let handingOver = false;

/**
 * Hands a timer that is not ours to the global `clearTimeout`. That is looked up at each call,
 * since a test may have faked it. A program may also have set it to our own function, so if the
 * call comes back here, the function that we saw at load time gets it.
 */
function clearForeign(timer: number): void {
  if (handingOver) return void clearAtLoad(timer);
  handingOver = true;
  try {
    globalThis.clearTimeout(timer);
  } finally {
    handingOver = false;
  }
}

/** What `setTimeout` and `setInterval` return. It has the methods of Node's `Timeout`. */
export class Timeout {
  readonly #wait: TimerWait;
  readonly #args: unknown[];
  /** Undefined once the timer has been cleared, which is final. */
  #callback: ((...args: never[]) => void) | undefined;
  /**
   * The async context for the callback. It is dropped while no call is pending, so that tools such
   * as Jest do not report the timer as an open handle.
   */
  #scope: Scope | undefined;
  #id: number | undefined;

  /** @internal */
  constructor(
    callback: (...args: never[]) => void,
    delay: unknown,
    args: unknown[],
    repeats: boolean,
  ) {
    this.#callback = checkFunction('callback', callback);
    this.#args = args;
    this.#wait = new TimerWait(resolveWait({}), toDelayMs(delay, repeats), repeats, () =>
      this.#scope?.runInAsyncScope(this.#call, this, undefined),
    );
    this.#start();
  }

  get [Symbol.toStringTag](): string {
    return 'Timeout';
  }

  /** Keeps the process alive while the timer is pending, as it does from the start. */
  ref(): this {
    this.#wait.setRef(true);
    return this;
  }

  /** Lets the process end while the timer is pending. */
  unref(): this {
    this.#wait.setRef(false);
    return this;
  }

  hasRef(): boolean {
    return this.#wait.keepsAlive;
  }

  /**
   * Counts the delay again from now, even if the timer has fired. A cleared timer stays cleared.
   */
  refresh(): this {
    if (this.#callback) this.#start();
    return this;
  }

  /** Cancels the timer. */
  close(): this {
    this.#callback = undefined;
    this.#wait.stop();
    this.#settle();
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** An id that `clearTimeout` takes, on this thread. */
  [Symbol.toPrimitive](): number {
    this.#id ??= nextId++;
    this.#listId();
    return this.#id;
  }

  /**
   * Node's own `clearTimeout` sets this to null, and does no more if the timer is then
   * `_destroyed`. So it clears our timers too, in a file or a library that has not changed its
   * import.
   */
  get _onTimeout(): () => void {
    return this.#callback as () => void;
  }

  set _onTimeout(_cleared: unknown) {
    this.close();
  }

  /** @internal */
  get _destroyed(): boolean {
    return !this.#wait.active;
  }

  #start(): void {
    this.#wait.start();
    this.#scope ??= host.captureScope('Timeout', this.#wait);
    this.#listId();
  }

  #call(): void {
    try {
      if (this.#callback) Reflect.apply(this.#callback, this, this.#args);
    } catch (error) {
      (host.throwInDomain ?? throwUncaught)(error);
    }
    this.#settle();
  }

  /** Lets go of what only a pending timer needs. */
  #settle(): void {
    if (this.#wait.active) return;
    this.#scope?.emitDestroy?.();
    this.#scope = undefined;
    this.#listId();
  }

  #listId(): void {
    if (this.#id === undefined) return;
    if (this.#wait.active) timersById.set(this.#id, this);
    else timersById.delete(this.#id);
  }
}
