// Sums up a whole run for the terminal and the page: its culprits, its worst stalls and its loops.

import { FRAME, type Loop, START } from '../evidence';
import type { CulpritGroup, Findings, Incident, LoopSummary } from './findings';
import { type ExplainedFrame, explainFrames } from './frames';
import { type Lead, leadOf } from './lead';
import { type Ledger, type Thread, wholeLedger } from './ledger';
import { P99 } from './p99';
import * as stalls from './stalls';
import { ROWS_PER_STEP, type Steps, sorted } from './steps';
import type { Survey, SurveyedLoop } from './survey';
import { counted, culpritName, describe, frameName, losses, milliseconds, seconds } from './words';

export type * from './findings';
export type Summary = Findings & { lead: Lead[] };

const P99_COLUMNS = [FRAME.deltaMs, FRAME.latenessMs, FRAME.workMs];
const HARMS = Object.keys(stalls.NO_HARM) as (keyof stalls.Harm)[];

const placeOf = ({ loops }: Survey, loop: Loop): SurveyedLoop => loops.get(loop) as SurveyedLoop;

function* addLoops(into: LoopSummary[], ledger: Ledger, { frames }: Thread, survey: Survey) {
  const p99s = new Map<Loop, P99[]>();
  for (let row = 0; row < frames.length; row++) {
    const loop = frames.tag(row);
    const own = p99s.get(loop) ?? P99_COLUMNS.map(() => new P99(placeOf(survey, loop).frames));
    p99s.set(loop, own);
    P99_COLUMNS.forEach((column, index) => void own[index]?.add(frames.get(row, column)));
    if (row % (ROWS_PER_STEP / 2) === 0) yield;
  }
  for (const [loop, { first, last, lastIndex, ticks, elapsedMs, ...counts }] of ledger.loops) {
    // With an `origin`, a `GameLoop`'s first frame comes after only a part of a step.
    const perMs =
      loop.isGame && first
        ? (ticks - first.ticks) / (elapsedMs - first.deltaMs)
        : counts.frames / elapsedMs;
    const p99sMs = P99_COLUMNS.map((_, index) => p99s.get(loop)?.[index]?.value ?? NaN);
    into.push({ ...counts, loop, label: placeOf(survey, loop).label, rate: 1000 * perMs, p99sMs });
    yield;
  }
}

/** Threads that run one function share its group. */
function addGroup(into: Map<unknown, stalls.Group>, group: stalls.Group): void {
  const shared = into.get(group.key);
  if (!shared) return void into.set(group.key, group);
  for (const harm of HARMS) shared[harm] += group[harm];
  if (stalls.worstFirst(group.worst, shared.worst) < 0) shared.worst = group.worst;
}

function culpritOf({ worst, latest, ...harm }: stalls.Group, survey: Survey): CulpritGroup {
  const { frame, miss } = worst;
  const { label, offsetMs } = placeOf(survey, frame.loop);
  return {
    ...harm,
    kind: miss.culprit.kind,
    words: culpritName(worst, survey),
    site: stalls.guiltySite(miss),
    costly: stalls.isCostly(worst),
    worstMs: miss.latenessMs,
    worstAtMs: frame.start + offsetMs,
    worstWords: `${frameName(frame)} of ${label} was ${milliseconds(miss.latenessMs)} late: ${describe(miss, survey)}`,
  };
}

function incidentOf({ worst, misses }: stalls.Stall, kept: boolean, survey: Survey): Incident {
  const { frame, miss, around = [] } = worst;
  const { label, offsetMs } = placeOf(survey, frame.loop);
  return {
    loop: frame.loop,
    label,
    count: frame.count,
    tick: frame.tick,
    atMs: frame.start + offsetMs,
    latenessMs: miss.latenessMs,
    costly: stalls.isCostly(worst),
    kind: miss.culprit.kind,
    culprit: miss.culprit,
    guilty: stalls.guiltyLoop(worst),
    group: stalls.groupKey(worst),
    culpritMs: miss.culpritMs,
    words: describe(miss, survey),
    frames: misses,
    kept,
    around: around.map(({ start, count, tick, deltaMs, latenessMs, workMs, late }) => {
      return { atMs: start + offsetMs, count, tick, deltaMs, latenessMs, workMs, late };
    }),
  };
}

/** `onFrame` gets each of the kept frames. */
export function* summarize(
  survey: Survey,
  onFrame?: (frame: ExplainedFrame) => void,
): Steps<Summary> {
  const { threads, durationMs } = survey;
  const counts = { loops: 0, frames: 0, misses: 0, skipped: 0, droppedTicks: 0 };
  const totals = { ...counts, durationMs, keptFrames: 0, keptFromMs: durationMs };
  const notes = [...new Set(threads.flatMap((thread) => thread.notes))];
  const found: Findings = { totals, stuck: [], culprits: [], incidents: [], loops: [], notes };
  const groups = new Map<unknown, stalls.Group>();
  const worst: [stalls.Stall, kept: boolean][] = [];
  for (const thread of threads) {
    const { frames, stuck = [] } = thread;
    const ledger = yield* wholeLedger(thread);
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) {
      totals[name] += ledger[name === 'loops' ? 'loopCount' : name];
    }
    totals.keptFrames += frames.length;
    if (frames.length > 0) {
      const fromMs = frames.get(0, START) + placeOf(survey, frames.tag(0)).offsetMs;
      totals.keptFromMs = Math.min(totals.keptFromMs, fromMs);
    }
    for (const each of stuck)
      found.stuck.push({ ...each, label: placeOf(survey, each.loop).label });
    for (const stall of ledger.stalls.worst) {
      worst.push([stall, stall.worst.index >= ledger.frames - frames.length]);
    }
    for (const group of ledger.stalls.groups.values()) {
      addGroup(groups, group);
      yield;
    }
    yield* addLoops(found.loops, ledger, thread, survey);
    for (const frame of onFrame ? explainFrames(thread) : []) {
      if (frame) onFrame?.(frame);
      yield;
    }
  }

  for (const group of yield* sorted([...groups.values()], stalls.mostHarmFirst)) {
    found.culprits.push(culpritOf(group, survey));
    yield;
  }
  yield* sorted(worst, (a, b) => stalls.worstFirst(a[0].worst, b[0].worst));
  for (const [stall, kept] of worst.slice(0, stalls.MOST_STALLS)) {
    found.incidents.push(incidentOf(stall, kept, survey));
    yield;
  }
  yield* sorted(found.loops, (a, b) => b.causedMs - a.causedMs || b.misses - a.misses);
  const droppers: LoopSummary[] = [];
  for (const loop of found.loops) {
    if (loop.droppedTicks >= 0.5) droppers.push(loop);
    yield;
  }
  yield* sorted(droppers, (a, b) => b.droppedTicks - a.droppedTicks);
  return { ...found, lead: leadOf(found, droppers, survey) };
}

const P99_HEADINGS = ['Frame P99', 'Late P99', 'Work P99'];
export const LOOP_HEADINGS = [
  'Loop',
  'Frames',
  'Rate',
  ...P99_HEADINGS,
  'Misses',
  'Lost',
  'Delay caused',
];

const figure = (value: number, unit: string): string =>
  Number.isFinite(value) ? `${value.toFixed(2)} ${unit}` : '-';

export function loopCells(loop: LoopSummary): string[] {
  return [
    loop.label,
    String(loop.frames),
    figure(loop.rate, loop.loop.isGame ? 'ticks/s' : 'fps'),
    ...loop.p99sMs.map((ms) => figure(ms, 'ms')),
    String(loop.misses),
    losses(loop) || '-',
    milliseconds(loop.causedMs),
  ];
}

/** As in "2 loops, 1200 frames in 10.0 s, 3 of them late". */
export function headline({ totals, incidents }: Summary, { durationMs }: Survey): string {
  const { loops, frames, misses } = totals;
  const onlyLast = misses === 0 && incidents.length > 0;
  const late = onlyLast ? 'but the last ran long' : `${misses || 'none'} of them late`;
  return `${counted(loops, 'loop')}, ${counted(frames, 'frame')} in ${seconds(durationMs)}, ${late}`;
}
