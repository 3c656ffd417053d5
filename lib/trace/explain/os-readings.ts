// What the OS did to the thread in a stretch of time, as far as `OsWatch`'s readings show.

import { type Evidence, READING } from '../evidence';

/** SIGCONT is heard on the next turn of the event loop, which may come after the late frame. */
const SIGNAL_LAG_MS = 5;

export function wasStopped(evidence: Evidence, start: number, frameEnd: number): boolean {
  const next = evidence.resumes.countUpTo(0, start);
  if (next === evidence.resumes.length) return false;
  const heardAt = evidence.resumes.get(next, 0);
  // On a busy machine, the thread may have to wait for a core before it can hear the signal.
  const waitedMs = Math.max(0, readingsOver(evidence, frameEnd, heardAt).coreWaitMs || 0);
  return heardAt - waitedMs <= frameEnd + SIGNAL_LAG_MS;
}

/** The most that the OS's totals can have risen by in a stretch. Each is NaN if it is unknown. */
export function readingsOver({ readings }: Evidence, from: number, to: number) {
  const first = readings.countUpTo(READING.time, from) - 1;
  if (first < 0) return { coreWaitMs: NaN, throttles: NaN };
  let coreWaitMs = 0;
  const last = Math.min(readings.countUpTo(READING.time, to), readings.length - 1);
  const rise = (column: number, a: number, b: number): number =>
    readings.get(b, column) - readings.get(a, column);
  // The first and last gaps between readings reach outside the stretch. Of the wait in each, no
  // more can lie inside than the time that does.
  for (const row of first === last ? [] : new Set([first, last - 1])) {
    const start = Math.max(from, readings.get(row, READING.time));
    const insideMs = Math.min(to, readings.get(row + 1, READING.time)) - start;
    coreWaitMs += Math.min(insideMs, rise(READING.coreWaitMs, row, row + 1));
  }
  if (last - first > 2) coreWaitMs += rise(READING.coreWaitMs, first + 1, last - 1);
  return { coreWaitMs, throttles: rise(READING.throttles, first, last) };
}
