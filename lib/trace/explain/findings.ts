// What a report says of each culprit, stall and loop. The JSON saves the first two as they are, so
// their fields must stay. Every time here counts from the run's first frame.

import { FRAME, type Loop, type Stuck } from '../evidence';
import { Largest } from './largest';
import type { Ledger, LoopTotals, Thread } from './ledger';
import { type Group, groupKey, guiltyLoop, guiltySite, isCostly, type Stall } from './stalls';
import { ROWS_PER_STEP, type Steps } from './steps';
import { placeOf, type Survey } from './survey';
import { culpritName, describe, frameName, milliseconds } from './words';

export type CulpritGroup = ReturnType<typeof culpritOf>;
export type Incident = ReturnType<typeof incidentOf>;
export type LoopSummary = ReturnType<typeof loopOf>;

/** Each list has the worst first. */
export interface Findings {
  /** `keptFrames` counts the latest frames, which are kept one by one from `keptFromMs` on. */
  totals: Ledger['counts'] & { durationMs: number; keptFrames: number; keptFromMs: number };
  stuck: (Stuck & { label: string })[];
  culprits: CulpritGroup[];
  incidents: Incident[];
  loops: LoopSummary[];
  notes: string[];
}

const P99_COLUMNS = [FRAME.deltaMs, FRAME.latenessMs, FRAME.workMs];

export function culpritOf({ worst, latest, ...harm }: Group, survey: Survey) {
  const { frame, miss } = worst;
  const { label, offsetMs } = placeOf(survey, frame.loop);
  return {
    ...harm,
    kind: miss.culprit.kind,
    words: culpritName(worst, survey),
    site: guiltySite(miss),
    costly: isCostly(worst),
    worstMs: miss.latenessMs,
    worstAtMs: frame.start + offsetMs,
    worstWords: `${frameName(frame)} of ${label} was ${milliseconds(miss.latenessMs)} late: ${describe(miss, survey)}`,
  };
}

/** An incident is a stall, described by its worst frame. It is `kept` if that is among the latest. */
export function incidentOf({ worst, misses }: Stall, kept: boolean, survey: Survey) {
  const { frame, miss, around = [] } = worst;
  const { label, offsetMs } = placeOf(survey, frame.loop);
  return {
    loop: frame.loop,
    label,
    count: frame.count,
    tick: frame.tick,
    atMs: frame.start + offsetMs,
    latenessMs: miss.latenessMs,
    costly: isCostly(worst),
    kind: miss.culprit.kind,
    culprit: miss.culprit,
    guilty: guiltyLoop(worst),
    group: groupKey(worst),
    culpritMs: miss.culpritMs,
    words: describe(miss, survey),
    frames: misses,
    kept,
    around: around.map(({ start, ...figures }) => ({ atMs: start + offsetMs, ...figures })),
  };
}

/** The rate is in ticks a second for a `GameLoop`, and in frames a second for any other loop. */
function loopOf(loop: Loop, totals: LoopTotals, tops: Largest[] | undefined, survey: Survey) {
  const { first, last, lastIndex, ticks, elapsedMs, ...counts } = totals;
  // With an `origin`, a `GameLoop`'s first frame comes after only part of a step, so it is left out.
  const perMs =
    loop.isGame && first
      ? (ticks - first.ticks) / (elapsedMs - first.deltaMs)
      : counts.frames / elapsedMs;
  const p99sMs = P99_COLUMNS.map((_, index) => tops?.[index]?.least ?? NaN);
  return { ...counts, loop, label: placeOf(survey, loop).label, rate: 1000 * perMs, p99sMs };
}

/** A loop's totals are of the whole run, and its P99s are of the frames that are kept. */
export function* addLoops(
  into: LoopSummary[],
  ledger: Ledger,
  { frames }: Thread,
  survey: Survey,
): Steps<void> {
  const tops = new Map<Loop, Largest[]>();
  for (let row = 0; row < frames.length; row++) {
    const loop = frames.tag(row);
    const own =
      tops.get(loop) ?? P99_COLUMNS.map(() => Largest.forP99(placeOf(survey, loop).frames));
    tops.set(loop, own);
    P99_COLUMNS.forEach((column, index) => void own[index]?.add(frames.get(row, column)));
    if (row % (ROWS_PER_STEP / 2) === 0) yield;
  }
  for (const [loop, totals] of ledger.loops) {
    into.push(loopOf(loop, totals, tops.get(loop), survey));
    yield;
  }
}
