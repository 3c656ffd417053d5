// Runs the recorded program so that it, and whoever started us, notice as little as possible.

import type { ChildProcess } from 'node:child_process';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { show } from '../../base/errors';
import { IS_WINDOWS, PASSED_ON } from './signals';
import type { Witness } from './witness';

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** We die of these as the program did. Any other would dump our core, or be ignored by Node. */
const RAISED_AGAIN: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGUSR2', 'SIGKILL'];

const hasEnded = (child: ChildProcess): boolean => (child.exitCode ?? child.signalCode) !== null;

/** Many programs quit hard on a second signal, so one that reached the program is not sent again. */
async function passOn(signal: NodeJS.Signals, child: ChildProcess, witness: Witness) {
  // Windows signals every process of the console.
  if (IS_WINDOWS || hasEnded(child)) return;
  const wentToAll = await witness.saw(signal);
  if (!child.pid || hasEnded(child)) return;
  if (!wentToAll) return void child.kill(signal);
  try {
    // A program that has made a group of its own, as `timeout` does, has missed a signal to ours.
    process.kill(-child.pid, signal);
  } catch {
    // There is no such group, so it is still in ours.
  }
}

function startError(command: string, { code, message }: NodeJS.ErrnoException): Error {
  const causes = { ENOENT: 'no such command', EACCES: 'it is not executable' };
  const cause = causes[code as keyof typeof causes] ?? message;
  const hint = /\.[cm]?[jt]s$/.test(command) ? '; put node before it' : '';
  return new Error(`cannot run ${show(command)}: ${cause}${hint}`);
}

/** Starts the program. From now on, signals are passed to it, and no longer end this process. */
export function runProgram(
  [command = '', ...args]: string[],
  env: NodeJS.ProcessEnv,
  witness: Witness,
): Promise<Ending> {
  // Handlers run on a later turn of the event loop, so `child` exists by the time that one does.
  for (const signal of PASSED_ON) process.on(signal, () => passOn(signal, child, witness));
  // It stays in our process group, so the terminal and job control treat it as they would alone.
  const child = spawn(command, args, { env, stdio: 'inherit' });
  if (child.pid) witness.guard(child.pid);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(startError(command, error)));
    child.on('exit', (code, signal) => resolve({ code, signal }));
  });
}

/** Ends this process as the program ended. */
export function endLike({ code, signal }: Ending): void {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code as number);
  if (!signal || IS_WINDOWS || !RAISED_AGAIN.includes(signal)) return;
  process.removeAllListeners(signal);
  process.once('exit', () => process.kill(process.pid, signal));
}
