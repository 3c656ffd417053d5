// The process that witness.ts starts.

import { rmSync } from 'node:fs';
import { ECHO_MS, PASSED_ON } from './signals';
import type { Leftovers, ToWitness } from './witness';

/** A supervisor such as systemd signals the processes one by one, and ours may come first. */
const STRAGGLE_MS = 50;
/** A signal that the command has not asked about by then was sent to this process alone. */
const FORGET_MS = 2000;

/** For each signal, the time until which one that the command gets is taken for the same. */
const sameUntil = new Map<NodeJS.Signals, number>();
let leftovers: Leftovers | undefined;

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

process.on('message', (message: ToWitness) => {
  if ('leftovers' in message) leftovers = message.leftovers;
  // Node handles a pending signal after timers, and before immediates.
  else setTimeout(() => setImmediate(answer, message.question), STRAGGLE_MS);
});

// The command was killed. Without it in between, that would have killed the program.
process.on('disconnect', () => {
  try {
    if (leftovers?.pid) process.kill(leftovers.pid, 'SIGKILL');
  } finally {
    const options = { recursive: true, force: true, maxRetries: 3 };
    for (const path of leftovers?.paths ?? []) rmSync(path, options);
  }
});

reply(true);
