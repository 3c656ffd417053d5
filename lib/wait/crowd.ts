// What a thread does differently when waits fall due thick and fast.

import type { DeadlineHeap } from './deadline-heap';
import type { Wait } from './timeline';

// A wake costs as much CPU as dozens of frames. So in a crowd, wakes keep a gap between them, and
// each serves all that fell due meanwhile, without spinning.
/** The crowd is the number of waits served in about this long. Those merely queued count for nothing. */
export const CROWD_MEMORY_MS = 20;
/** From this crowd on, wakes are shared. It is about 40 loops at 60 Hz. */
export const LEAST_CROWD = 50;
/** The gap grows with the square root of the crowd, from 0.3 ms. */
const GAP_FACTOR = 0.2;
/** With a late wake on top, this still stays under the lateness that makes a miss. */
const LONGEST_GAP_MS = 0.75;
/** A gap could make a shorter wait miss its slot. */
export const SHORT_WAIT_MS = 4 * LONGEST_GAP_MS;

export function gapFor(crowd: number): number {
  return Math.min(LONGEST_GAP_MS, GAP_FACTOR * Math.sqrt(crowd / CROWD_MEMORY_MS));
}

/** When to wake for a wait that alone would wake at `ownTime`, if the last turn ended at `since`. */
export function sharedWakeTime(due: number, ownTime: number, since: number, gapMs: number): number {
  const held = due > since && ownTime < since + 2 * gapMs;
  return held ? Math.max(due, since + gapMs) : ownTime;
}

/** What this many loops touch fits a core's own cache. */
const MOST_PRELOADED = 512;
const places = new Int32Array(MOST_PRELOADED);
/** The compiler would drop a read whose value goes nowhere. */
const sink = new Float64Array(1);

/**
 * Thousands of loops do not fit the CPU's caches, and a frame would wait for each part of its loop
 * in turn. In one tight pass over the next waits, those fetches overlap. Returns how many it read.
 */
export function preload(waits: DeadlineHeap<Wait>, now: number): number {
  const count = waits.placesUntil(Math.min(now, waits.firstTime + LONGEST_GAP_MS), places);
  for (let n = 0; n < count; n++) sink[0] = waits.entryAt(places[n] as number)?.touch?.() ?? 0;
  return count;
}
