// The process that witness.ts starts.

import { spawnSync } from 'node:child_process';
import { ECHO_MS, IS_WINDOWS, PASSED_ON } from './signals';

/** A supervisor such as systemd signals processes one by one, so we wait this long for our turn. */
const STRAGGLE_MS = 50;
/** A signal that the command has not asked about by then was sent to this process alone. */
const FORGET_MS = 2000;

/** For each signal that we got, how long a signal to the command counts as that same one. */
const sameUntil = new Map<NodeJS.Signals, number>();
let programPid: number | undefined;

/** A command that has just died cannot be answered, which is no error. */
const reply = (answer: boolean): unknown => process.send?.(answer, undefined, undefined, () => {});

function answer(signal: NodeJS.Signals): void {
  const now = performance.now();
  const until = sameUntil.get(signal) ?? -Infinity;
  sameUntil.set(signal, Math.min(until, now + ECHO_MS));
  reply(now < until);
}

for (const signal of PASSED_ON) {
  process.on(signal, () => sameUntil.set(signal, performance.now() + FORGET_MS));
}

process.on('message', (message: NodeJS.Signals | number) => {
  if (typeof message === 'number') programPid = message;
  // Node handles a pending signal after timers, and before immediates.
  else setTimeout(() => setImmediate(answer, message), STRAGGLE_MS);
});

/**
 * Windows ends the command's child with it, but for `npm start` that is only cmd.exe. This ends the
 * processes that name it as their parent. Ids are reused, so it spares any older than we are.
 */
function endOrphansOf(pid: number): void {
  const script = `$since = (Get-Process -Id ${process.pid}).StartTime;
    Get-CimInstance Win32_Process -Filter 'ParentProcessId = ${pid}' |
    Where-Object CreationDate -ge $since | ForEach-Object { taskkill /F /T /PID $_.ProcessId }`;
  spawnSync('powershell', ['-NoProfile', '-Command', script], { windowsHide: true });
}

// The command was killed. Whoever did that meant to kill the program, so we finish the job.
process.on('disconnect', () => {
  if (programPid && IS_WINDOWS) endOrphansOf(programPid);
  else if (programPid) process.kill(programPid, 'SIGKILL');
});

reply(true);
