import { checkFunction, MAX_TIME_MS } from '../checks/check';
import { throwUncaught } from '../checks/errors';
import { host } from '../host';
import { resolveWait } from '../thread/sleep';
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
  else globalThis.clearTimeout(timer as number);
}

/** What `setTimeout` and `setInterval` return. It has the methods of Node's `Timeout`. */
export class Timeout {
  readonly #wait: TimerWait;
  readonly #args: unknown[];
  /** Undefined once the timer has been cleared, which is final. */
  #callback: ((...args: never[]) => void) | undefined;
  #scope = host.captureScope('Timeout');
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
      this.#scope.runInAsyncScope(this.#call, this, undefined),
    );
    this.#wait.start();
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
    if (!this.#callback) return this;
    if (!this.#wait.active) this.#scope = host.captureScope('Timeout');
    this.#wait.start();
    this.#listId();
    return this;
  }

  /** Cancels the timer. */
  close(): this {
    this.#callback = undefined;
    this.#wait.stop();
    this.#listId();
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

  #call(): void {
    try {
      this.#callback?.apply(this, this.#args as never[]);
    } catch (error) {
      throwUncaught(error);
    }
    this.#listId();
  }

  #listId(): void {
    if (this.#id === undefined) return;
    if (this.#wait.active) timersById.set(this.#id, this);
    else timersById.delete(this.#id);
  }
}
