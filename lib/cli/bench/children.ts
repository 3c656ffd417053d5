// The processes that the benchmark starts, seen from the parent. child.ts is what runs in them.

import { type ChildProcess, fork } from 'node:child_process';
import type { FeedOrder } from './feeder';
import type { RoundPlan } from './round';

export class Child {
  readonly #process: ChildProcess;
  /** Resolves with the reason, once the process has gone or could not be started. */
  readonly #ended: Promise<Error>;

  /** Aborting `signal` kills the process, as `end()` does. */
  constructor(name: string, args: string[], signal: AbortSignal) {
    this.#process = fork(require.resolve('./child'), args, {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // The parent has already warned of a fallback, once.
      env: { ...process.env, NODE_NO_WARNINGS: '1' },
      signal,
      killSignal: 'SIGKILL',
    });
    this.#ended = new Promise((resolve) => {
      this.#process.on('error', (error) => signal.aborted || resolve(error));
      this.#process.once('exit', (code, killedBy) => {
        resolve(new Error(`The process for ${name} ended with ${code ?? killedBy}`));
      });
    });
  }

  get pid(): number {
    return this.#process.pid as number;
  }

  nextMessage<T>(): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#process.once('message', (message) => resolve(message as T));
      void this.#ended.then(reject);
    });
  }

  ask<T>(order: RoundPlan | FeedOrder): Promise<T> {
    // Sending fails only if the process has gone, which the wait for its reply reports.
    this.#process.send(order, () => {});
    return this.nextMessage();
  }

  /** It uses SIGKILL, which works even while the process is spinning. */
  async end(): Promise<void> {
    this.#process.kill('SIGKILL');
    await this.#ended;
  }
}
