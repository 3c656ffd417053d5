// Runs the recorded program so that it, and whoever started us, notice as little as possible.

import { constants } from 'node:os';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import { show } from '../../core/errors';

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A terminal sends these to every process of the job, and many programs quit hard on a second. */
const FROM_TERMINAL: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const SIGNALS: NodeJS.Signals[] =
  process.platform === 'win32'
    ? ['SIGINT', 'SIGBREAK', 'SIGHUP']
    : [...FROM_TERMINAL, 'SIGTERM', 'SIGHUP', 'SIGUSR2'];
/** Dying of any other would leave a core dump of the wrong process, or be ignored by Node. */
const RAISED_AGAIN: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGUSR2', 'SIGKILL'];

function hasItAlready(signal: NodeJS.Signals): boolean {
  // Windows tells every process of the console, and has no way to send a signal short of killing.
  if (process.platform === 'win32') return true;
  return FROM_TERMINAL.includes(signal) && [0, 1, 2].some((descriptor) => isatty(descriptor));
}

function startError(command: string, { code, message }: NodeJS.ErrnoException): Error {
  const causes: Record<string, string> = {
    ENOENT: 'no such command',
    EACCES: 'it is not executable',
  };
  const cause = causes[code ?? ''] ?? message;
  const hint = /\.[cm]?[jt]s$/.test(command) ? '; put node before it' : '';
  return new Error(`cannot run ${show(command)}: ${cause}${hint}`);
}

/** From now until `endLike()`, signals go to the program, and do not cut its recording short. */
export function runProgram(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<Ending> {
  return new Promise((resolve, reject) => {
    // Our handlers run on a later turn, so no signal falls between these two steps.
    for (const signal of SIGNALS) {
      process.on(signal, () => hasItAlready(signal) || child.kill(signal));
    }
    const child = spawn(command, args, { env, stdio: 'inherit' });
    child.on('error', (error) => reject(startError(command, error)));
    child.on('exit', (code, signal) => resolve({ code, signal }));
  });
}

/** Ends this process as the program ended. */
export function endLike({ code, signal }: Ending): void {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code as number);
  if (!signal || !RAISED_AGAIN.includes(signal)) return;
  process.removeAllListeners(signal);
  process.once('exit', () => process.kill(process.pid, signal));
}
