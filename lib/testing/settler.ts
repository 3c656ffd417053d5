import { stateError } from '../base/errors';
import { watchPromises } from '../base/promise-watch';
import { host } from '../platform/host';
import type { RealWork } from '../platform/host-types';

/** What one fired wait has set going. While it has promises, the waits it asked for continue it. */
export class Task {
  /** Those that loops' callbacks have returned, and that have not settled. */
  promises = 0;
  /** The virtual waits that it has asked for, and that have not fired or been cancelled. */
  waits = 0;
}

const TIMER = 'a real timer';
const REQUEST = 'a file or a DNS lookup';

/** Holds virtual time back, for the length of one run, while real work is in progress. */
export class Settler {
  /** Only one task runs at a time, so whatever happens between two firings is this one's doing. */
  task = new Task();

  readonly #waitsForAll: boolean;
  readonly #timeoutMs: number;
  readonly #realWork: RealWork | undefined;
  /** The promises of all tasks that have not settled. */
  #promises = 0;

  /** Unless it `waitsForAll`, it waits only for work that it can see and that holds a frame up. */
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

  /** A promise alone holds nothing, since the test may resolve it after the run. */
  #workOfFrame(): string | undefined {
    const { promises, waits } = this.task;
    if (promises > 0 && this.#realWork?.hasTimer()) return TIMER;
    // The body of a `for await` loop has no promise. It shows by not having asked for its next wait.
    const mayBeInFrame = this.#promises > 0 || waits === 0;
    return mayBeInFrame && this.#realWork?.hasRequest() ? REQUEST : undefined;
  }
}
