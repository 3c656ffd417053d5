// What the terminal and the page say of a whole run: its culprits, its worst stalls and its loops.

import { type Evidence, FRAME, type Loop, START } from '../evidence';
import type { Culprit, Site } from '../types';
import { type ExplainedFrame, explainFrames } from './frames';
import { type Ledger, wholeLedger } from './ledger';
import { P99 } from './p99';
import { silenceOf } from './silence';
import { groupKey, MOST_STALLS, type NearFrame } from './stalls';
import { type Survey, type SurveyedLoop, threadLabel } from './survey';
import { ROWS_PER_STEP, type Steps } from './thread-time';
import { counted, culpritName, describe, frameName, milliseconds, seconds } from './words';

export interface Totals {
  loops: number;
  frames: number;
  misses: number;
  durationMs: number;
  /** The latest frames, which are kept one by one, and when the first of them began. */
  keptFrames: number;
  keptFromMs: number;
}

/** The P99s are of the kept frames, and NaN for a loop that has none. */
export interface LoopSummary {
  loop: Loop;
  label: string;
  frames: number;
  misses: number;
  missesByKind: Record<Culprit['kind'], number>;
  /** For how long its work kept some frame waiting. */
  causedMs: number;
  fps: number;
  /** Only a `GameLoop` has these two. */
  ticks: number | undefined;
  tickRate: number | undefined;
  frameTimeP99Ms: number;
  latenessP99Ms: number;
  workP99Ms: number;
}

/** All the stalls of one function, or else of one loop's work, or else of one kind. */
export interface CulpritGroup {
  key: string | Loop;
  kind: Culprit['kind'];
  words: string;
  site: Site | undefined;
  stalls: number;
  misses: number;
  /** For how long it kept some frame waiting. */
  totalMs: number;
  worstMs: number;
  worstAtMs: number;
}

/** The worst of some frames that were late together, for one reason. */
export interface Incident {
  loop: Loop;
  label: string;
  count: number;
  tick: number | undefined;
  /** Since the run's first frame, like every time here. */
  atMs: number;
  latenessMs: number;
  kind: Culprit['kind'];
  culprit: Culprit;
  /** The key of its culprit's group. */
  group: CulpritGroup['key'];
  culpritMs: number;
  words: string;
  frames: number;
  /** Whether it is among the latest frames. */
  kept: boolean;
  around: ({ atMs: number } & Omit<NearFrame, 'start'>)[];
}

export interface Summary {
  totals: Totals;
  /** A sentence for each thread whose frames stopped coming. */
  silences: string[];
  /** Each of these three has the worst first. */
  culprits: CulpritGroup[];
  incidents: Incident[];
  loops: LoopSummary[];
  notes: string[];
}

const P99_COLUMNS = [FRAME.deltaMs, FRAME.latenessMs, FRAME.workMs];

const placeOf = ({ loops }: Survey, loop: Loop): SurveyedLoop => loops.get(loop) as SurveyedLoop;

function* addLoops(into: LoopSummary[], ledger: Ledger, { frames }: Evidence, survey: Survey) {
  const p99s = new Map<Loop, P99[]>();
  for (let row = 0; row < frames.length; row++) {
    const loop = frames.tag(row);
    const own = p99s.get(loop) ?? P99_COLUMNS.map(() => new P99(placeOf(survey, loop).frames));
    p99s.set(loop, own);
    P99_COLUMNS.forEach((column, index) => void own[index]?.add(frames.get(row, column)));
    if (row % (ROWS_PER_STEP / 4) === 0) yield;
  }
  for (const [loop, totals] of ledger.loops) {
    const { missesByKind, causedMs } = totals;
    const [frameTime, lateness, work] = p99s.get(loop) ?? [];
    into.push({
      loop,
      label: placeOf(survey, loop).label,
      frames: totals.frames,
      misses: Object.values(missesByKind).reduce((sum, count) => sum + count),
      missesByKind,
      causedMs,
      fps: (1000 * totals.frames) / totals.elapsedMs,
      ticks: loop.isGame ? totals.ticks : undefined,
      // With an `origin`, the first frame comes after only a part of a step.
      tickRate: loop.isGame
        ? (1000 * (totals.ticks - totals.firstTicks)) / (totals.elapsedMs - totals.firstDeltaMs)
        : undefined,
      frameTimeP99Ms: frameTime?.value ?? NaN,
      latenessP99Ms: lateness?.value ?? NaN,
      workP99Ms: work?.value ?? NaN,
    });
    yield;
  }
}

/** Threads that run one function share its group. */
function* addCulprits(into: Map<unknown, CulpritGroup>, { stalls }: Ledger, survey: Survey) {
  for (const [key, group] of stalls.groups) {
    const { frame, miss } = group.worst;
    const other = into.get(key);
    const worst = {
      kind: miss.culprit.kind,
      worstMs: miss.latenessMs,
      worstAtMs: frame.start + placeOf(survey, frame.loop).offsetMs,
    };
    into.set(key, {
      ...(other && other.worstMs > worst.worstMs ? other : worst),
      key,
      words: culpritName(miss.culprit, group, survey),
      site: group.site,
      stalls: group.stalls + (other?.stalls ?? 0),
      misses: group.misses + (other?.misses ?? 0),
      totalMs: group.totalMs + (other?.totalMs ?? 0),
    });
    yield;
  }
}

function* addIncidents(
  into: Incident[],
  { stalls, frames }: Ledger,
  thread: Evidence,
  survey: Survey,
) {
  for (const { worst, misses, around = [] } of stalls.worst) {
    const { frame, miss, index } = worst;
    const { label, offsetMs } = placeOf(survey, frame.loop);
    into.push({
      loop: frame.loop,
      label,
      count: frame.count,
      tick: frame.tick,
      atMs: frame.start + offsetMs,
      latenessMs: miss.latenessMs,
      kind: miss.culprit.kind,
      culprit: miss.culprit,
      group: groupKey(worst),
      culpritMs: miss.culpritMs,
      words: describe(miss, survey),
      frames: misses,
      kept: index >= frames - thread.frames.length,
      around: around.map(({ start, ...near }) => ({ atMs: start + offsetMs, ...near })),
    });
    yield;
  }
}

/** `onFrame` gets each of the kept frames. */
export function* summarize(
  survey: Survey,
  onFrame?: (frame: ExplainedFrame) => void,
): Steps<Summary> {
  const { threads, durationMs } = survey;
  const totals = {
    loops: 0,
    frames: 0,
    misses: 0,
    durationMs,
    keptFrames: 0,
    keptFromMs: durationMs,
  };
  const culprits = new Map<unknown, CulpritGroup>();
  const incidents: Incident[] = [];
  const loops: LoopSummary[] = [];
  for (const thread of threads) {
    const { frames } = thread;
    if (frames.length === 0) continue;
    const ledger = yield* wholeLedger(thread);
    totals.loops += ledger.loopCount;
    totals.frames += ledger.frames;
    totals.misses += ledger.misses;
    totals.keptFrames += frames.length;
    const fromMs = frames.get(0, START) + placeOf(survey, frames.tag(0)).offsetMs;
    totals.keptFromMs = Math.min(totals.keptFromMs, fromMs);
    yield* addLoops(loops, ledger, thread, survey);
    yield* addCulprits(culprits, ledger, survey);
    yield* addIncidents(incidents, ledger, thread, survey);
    incidents.sort((a, b) => b.latenessMs - a.latenessMs).splice(MOST_STALLS);
    for (const frame of onFrame ? explainFrames(thread) : []) {
      if (frame) onFrame?.(frame);
      yield;
    }
  }
  return {
    totals,
    silences: threads.flatMap((thread) => silenceOf(thread, threadLabel(thread, threads))),
    culprits: [...culprits.values()].sort((a, b) => b.totalMs - a.totalMs),
    incidents,
    loops: loops.sort((a, b) => b.causedMs - a.causedMs || b.misses - a.misses),
    notes: [...new Set(threads.flatMap((thread) => thread.notes))],
  };
}

export const CULPRIT_HEADINGS = ['Culprit', 'Stalls', 'Late frames', 'Total delay', 'Worst'];

export function culpritCells({ words, stalls, misses, totalMs, worstMs }: CulpritGroup): string[] {
  return [words, String(stalls), String(misses), milliseconds(totalMs), milliseconds(worstMs)];
}

export const LOOP_HEADINGS = [
  'Loop',
  'Frames',
  'Rate',
  'Frame P99',
  'Late P99',
  'Work P99',
  'Misses',
  'Delay caused',
];

const figure = (value: number, unit: string): string =>
  Number.isFinite(value) ? `${value.toFixed(2)} ${unit}` : '-';

export function loopCells(loop: LoopSummary): string[] {
  return [
    loop.label,
    String(loop.frames),
    loop.tickRate === undefined ? figure(loop.fps, 'fps') : figure(loop.tickRate, 'ticks/s'),
    ...[loop.frameTimeP99Ms, loop.latenessP99Ms, loop.workP99Ms].map((ms) => figure(ms, 'ms')),
    String(loop.misses),
    milliseconds(loop.causedMs),
  ];
}

export function incidentCells(incident: Incident): string[] {
  const { label, latenessMs, words, frames } = incident;
  const more = frames > 1 ? `, and delayed ${frames} frames` : '';
  return [label, frameName(incident), `${latenessMs.toFixed(1)} ms late`, words + more];
}

/** As in "2 loops, 1200 frames in 10.0 s, 3 of them late". */
export function headline({ totals, incidents }: Summary, { durationMs }: Survey): string {
  const { loops, frames, misses } = totals;
  const onlyLast = misses === 0 && incidents.length > 0;
  const late = onlyLast ? 'but the last ran long' : `${misses || 'none'} of them late`;
  return `${counted(loops, 'loop')}, ${counted(frames, 'frame')} in ${seconds(durationMs)}, ${late}`;
}
