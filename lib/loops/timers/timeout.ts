import { checkFunction, MAX_TIME_MS } from '../../base/check';
import { throwUncaught } from '../../base/errors';
import { host } from '../../platform/host';
import type { Scope } from '../../platform/host-types';
import { resolveWait } from '../../wait/sleep';
import { TimerWait } from './timer-wait';

/**
 * Our ids lie above any of the runtime's. A browser's own `clearTimeout` keeps only the low 32 bits
 * of one, which make a negative number, so it clears no other timer by mistake.
 */
const FIRST_ID = 2 ** 48 + 2 ** 31;
let nextId = FIRST_ID;
/** The running timers whose id has been asked for. */
const timersById = new Map<number, Timeout>();

/** @internal Coerces as Node does. What is negative or not a number means no delay. */
export function toDelayMs(delay: unknown): number {
  const ms = (delay as number) * 1;
  return ms > 0 ? Math.min(ms, MAX_TIME_MS) : 0;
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

/** The global function may be a test's fake, which must get its timers, or lead back to ours. */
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
  /** Undefined while no call is to come, so that no tool takes the timer for an open handle. */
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
    this.#wait = new TimerWait(resolveWait({}), toDelayMs(delay), repeats, () =>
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

  /** Counts the delay again from now, even if the timer has fired. A cleared timer stays cleared. */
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
   * Node's own `clearTimeout` sets this to null, and then leaves a `_destroyed` timer alone. So it
   * clears ours too, in a file or library that has not changed its import.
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
