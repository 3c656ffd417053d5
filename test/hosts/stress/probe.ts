// What the programs share: their input, their report, and a count of what the process holds.

import { readdirSync, writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

export const input = JSON.parse(process.env.STRESS_INPUT ?? '{}');

/** The longest period that a limiter takes: 1,000 s. */
export const ENDLESS_MS = 1e6;

/** Writes at once, so it works in a blocking loop, in a worker and just before an exit. */
export function report(facts) {
  writeSync(1, `${JSON.stringify(facts)}\n`);
}

export async function collectGarbage() {
  // Finalizers and closed handles each need a turn of the event loop.
  for (let round = 0; round < 3; round++) {
    await delay(20);
    globalThis.gc();
  }
}

export async function holdings() {
  await collectGarbage();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  return {
    threads: readdirSync('/proc/self/task').length,
    files: readdirSync('/proc/self/fd').length,
    heap: heapUsed + arrayBuffers,
    rss,
  };
}

/** How much more the process holds than it did at `before`. */
export async function growthSince(before) {
  const entries = Object.entries(await holdings());
  return Object.fromEntries(entries.map(([name, value]) => [name, value - before[name]]));
}
