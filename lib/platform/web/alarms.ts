// The timers that can wake a browser's event loop.

import { throwUncaught } from '../../base/errors';
import { MAX_TIMEOUT_MS } from '../host-types';
import { clearTimeout, now, scope, setTimeout } from './globals';
import { nextTask } from './next-task';

/** Rings once, in a later task. It must be cancelled before it is set again. */
export interface Alarm {
  readonly name: string;
  readonly resolutionMs: number;
  set(time: number): void;
  cancel(): void;
}

/** Counts in whole milliseconds, and is throttled while the page is hidden. */
export class TimeoutAlarm implements Alarm {
  readonly name = 'setTimeout';
  readonly resolutionMs = 1;
  readonly #ring: () => void;
  #request = 0;
  #timeout: number | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  set(time: number): void {
    const request = this.#request;
    // In a chain of timers, each one after the fifth lasts at least 4 ms. A message breaks the chain.
    nextTask(() => {
      if (request !== this.#request) return;
      const delayMs = Math.min(Math.max(1, Math.ceil(time - now())), MAX_TIMEOUT_MS);
      this.#timeout = setTimeout(this.#ring, delayMs);
    });
  }

  cancel(): void {
    this.#request += 1;
    clearTimeout(this.#timeout);
    this.#timeout = undefined;
  }
}

/** Rings as soon as the event loop has had a turn, whatever the time. */
export class MessageAlarm implements Alarm {
  readonly name = 'MessageChannel';
  readonly resolutionMs = 0;
  readonly #ring: () => void;
  #request = 0;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  set(): void {
    const request = this.#request;
    nextTask(() => request === this.#request && this.#ring());
  }

  cancel(): void {
    this.#request += 1;
  }
}

type WaitAsync = (
  cell: Int32Array,
  index: number,
  value: number,
  timeoutMs: number,
) => { value: Promise<'ok' | 'timed-out'> };

const { waitAsync } = Atomics as { waitAsync?: WaitAsync };

/** `Atomics.waitAsync` answers at once, not in a later task, if its timeout rounds to nothing. */
const LEAST_TIMEOUT_MS = 0.01;

/** A wait on shared memory that nothing but its timeout ends. It takes fractions of a millisecond. */
export class AtomicsAlarm implements Alarm {
  readonly name = 'Atomics.waitAsync';
  readonly resolutionMs = 0.1;
  readonly #ring: () => void;
  readonly #cell: Int32Array;
  readonly #waitAsync: WaitAsync;
  #request = 0;

  static open(cell: Int32Array | undefined, ring: () => void): AtomicsAlarm | undefined {
    return cell && waitAsync && new AtomicsAlarm(cell, waitAsync, ring);
  }

  private constructor(cell: Int32Array, wait: WaitAsync, ring: () => void) {
    this.#cell = cell;
    this.#waitAsync = wait;
    this.#ring = ring;
  }

  set(time: number): void {
    const request = this.#request;
    const timeoutMs = Math.min(Math.max(LEAST_TIMEOUT_MS, time - now()), MAX_TIMEOUT_MS);
    void this.#waitAsync(this.#cell, 0, 0, timeoutMs).value.then(() => {
      try {
        if (request === this.#request) this.#ring();
      } catch (error) {
        // It would otherwise be reported as a rejection.
        throwUncaught(error);
      }
    });
  }

  cancel(): void {
    this.#request += 1;
    Atomics.notify(this.#cell, 0);
  }
}

/**
 * Makes the shared memory that `Atomics` waits on, if the browser allows it. Only a cross-origin
 * isolated page has the `SharedArrayBuffer` constructor, but any page may have shared WebAssembly
 * memory, as long as it sends it to no other thread.
 */
export function openSharedCell(): Int32Array | undefined {
  try {
    const buffer =
      typeof SharedArrayBuffer === 'function'
        ? new SharedArrayBuffer(4)
        : new scope.WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer;
    return new Int32Array(buffer, 0, 1);
  } catch {
    return undefined;
  }
}
