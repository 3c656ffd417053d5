// A frame may await real work, such as reading a file. If virtual time ran on meanwhile, `runFor()`
// would be over before the frame was. So after each wait that it fires, a `VirtualClock` lets
// things "settle": it waits, in real time, until that work is done.

import { stateError } from '../base/errors';
import { watchPromises } from '../base/promise-watch';
import { host } from '../platform/host';
import type { RealWork } from '../platform/host-types';

/**
 * The work that began when one wait fired. While that work has a pending promise, a virtual wait
 * that it asks for belongs to the same task, as when a frame awaits a `sleep`.
 */
export class Task {
  /** How many promises its callbacks have returned that have not settled. */
  promises = 0;
  /** The virtual waits that it has asked for, and that have not fired or been cancelled. */
  waits = 0;
}

const TIMER = 'a real timer';
const REQUEST = 'a file or a DNS lookup';

/** Holds virtual time back, for the length of one run, while real work is in progress. */
export class Settler {
  /**
   * The task that fired last. Whatever happens until the next wait fires is taken to be its work.
   */
  task = new Task();

  readonly #waitsForAll: boolean;
  readonly #timeoutMs: number;
  readonly #realWork: RealWork | undefined;
  /** The promises of all tasks that have not settled. */
  #promises = 0;

  /**
   * `waitsForAll` is `settle: true`. Without it, only visible work that holds up a frame is waited
   * for.
   */
  constructor(waitsForAll: boolean, timeoutMs: number) {
    this.#waitsForAll = waitsForAll;
    this.#timeoutMs = timeoutMs;
    this.#realWork = host.watchRealWork?.(timeoutMs);
  }

  /** Runs the callback of a wait that `owner` asked for. */
  fire(owner: Task | undefined, callback: () => unknown): void {
    const task = owner?.promises ? owner : new Task();
    this.task = task;
    this.#realWork?.restart();
    watchPromises(callback, (promise) => {
      task.promises += 1;
      this.#promises += 1;
      // A rejection is passed on, so one that nobody handles is still reported.
      void Promise.resolve(promise).finally(() => {
        task.promises -= 1;
        this.#promises -= 1;
      });
    });
  }

  /** Resolves once nothing is left to wait for but virtual time. */
  async settle(): Promise<void> {
    if (!this.#pending()) return;
    let expired = false;
    const cancel = host.setTimeout(() => {
      expired = true;
    }, this.#timeoutMs);
    for (let pending = this.#pending(); pending; pending = this.#pending()) {
      if (expired) {
        throw stateError(
          `runFor() gave up after waiting ${this.#timeoutMs} ms of real time for ${pending}. ` +
            'Raise timeoutMs if that is slow, or give settle: false if it needs virtual time to pass.',
        );
      }
      await this.#realWork?.pause();
      await host.nextTurn();
    }
    cancel();
  }

  close(): void {
    this.#realWork?.close();
  }

  /** Names the work that is still pending, for the error message. Undefined if there is none. */
  #pending(): string | undefined {
    return this.#waitsForAll ? this.#anyWork() : this.#workOfFrame();
  }

  #anyWork(): string | undefined {
    // A promise cannot be waited for while it may itself be waiting for virtual time.
    const { promises, waits } = this.task;
    if (promises > 0 && waits === 0) return "a callback's promise";
    if (this.#realWork?.hasTimer()) return TIMER;
    return this.#realWork?.hasAnyRequest() ? REQUEST : undefined;
  }

  /** By default a promise alone is not waited for, since the test may resolve it after the run. */
  #workOfFrame(): string | undefined {
    const { promises, waits } = this.task;
    if (promises > 0 && this.#realWork?.hasTimer()) return TIMER;
    // We get no promise for the body of a `for await` loop. But until it ends, the loop has not
    // asked for its next wait.
    const mayBeInFrame = this.#promises > 0 || waits === 0;
    return mayBeInFrame && this.#realWork?.hasRequest() ? REQUEST : undefined;
  }
}
