import { watchPromises } from '../callbacks/promise-watch';
import { stateError } from '../checks/errors';
import { host } from '../host';
import type { RealWork } from '../host/types';

/** What one fired wait has set going. While it has promises, the waits it asked for continue it. */
export class Task {
  /** Those that loops' callbacks have returned, and that have not settled. */
  promises = 0;
  /** The virtual waits that it has asked for, and that have not fired or been cancelled. */
  waits = 0;
}

/** Holds virtual time back, for the length of one run, while real work is in progress. */
export class Settler {
  /** Only one task runs at a time, so whatever happens between two firings is this one's doing. */
  task = new Task();

  readonly #timeoutMs: number;
  readonly #realWork: RealWork | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.#realWork = host.watchRealWork?.(timeoutMs);
  }

  /** Runs the callback of a wait that `owner` asked for. */
  fire(owner: Task | undefined, callback: () => unknown): void {
    const task = owner?.promises ? owner : new Task();
    this.task = task;
    watchPromises(callback, (promise) => {
      task.promises += 1;
      // A rejection is passed on, so one that nobody handles is still reported.
      void Promise.resolve(promise).finally(() => {
        task.promises -= 1;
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
            'Raise timeoutMs if that is slow, or leave out settle if it needs virtual time to pass.',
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

  #pending(): string | undefined {
    // A promise cannot be waited for while it may itself be waiting for virtual time.
    const { promises, waits } = this.task;
    return promises > 0 && waits === 0 ? "a callback's promise" : this.#realWork?.pending();
  }
}
