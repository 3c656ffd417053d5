// A signal to `frame-pacer record` may have reached the program too, as Ctrl+C and a signal to the
// process group do, or not. Node does not say which. So an idle process stands beside the program,
// and whatever reaches that one has reached the program.

import { type ChildProcess, spawn } from 'node:child_process';
import { IS_WINDOWS } from './signals';

export class Witness {
  readonly #process: ChildProcess;
  /** Callbacks for the witness's answers, which come in order. The first says that it is ready. */
  readonly #waiting: ((answer: boolean) => void)[] = [];
  readonly ready = new Promise<unknown>((resolve) => this.#waiting.push(resolve));

  /** It gets the program's command line, so that `pkill -f` matches both of them or neither. */
  constructor(commandLine: string[]) {
    const script = 'require(process.env.WITNESS)';
    const WITNESS = require.resolve('./witness-process');
    this.#process = spawn(process.execPath, ['-e', script, '--', ...commandLine], {
      env: { ...process.env, NODE_OPTIONS: '', NODE_V8_COVERAGE: '', WITNESS },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // On Windows, a child that is not detached dies with us, and could not then end the program.
      detached: IS_WINDOWS,
    });
    const giveUp = (): void => {
      for (const answer of this.#waiting.splice(0)) answer(false);
    };
    this.#process.on('message', (answer) => this.#waiting.shift()?.(answer === true));
    this.#process.on('error', giveUp).on('exit', giveUp);
  }

  /** Whether the witness has just had this signal too. If it has died, the answer is no. */
  saw(signal: NodeJS.Signals): Promise<boolean> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      this.#process.send(signal);
    });
  }

  /** Gives the witness the program's id, so that it can kill it if the command is killed. */
  guard(pid: number): void {
    this.#process.send(pid);
  }

  dismiss(): void {
    this.#process.kill('SIGKILL');
  }
}
