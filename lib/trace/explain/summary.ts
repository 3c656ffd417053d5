// Sums up a whole run for the terminal and the page: its culprits, its worst stalls and its loops.

import { START } from '../evidence';
import { addLoops, culpritOf, type Findings, incidentOf, type LoopSummary } from './findings';
import { type Lead, leadOf } from './lead';
import { Ledger, wholeLedger } from './ledger';
import * as stalls from './stalls';
import { type Steps, sorted } from './steps';
import { placeOf, type Survey } from './survey';
import { counted, losses, milliseconds, seconds } from './words';

export type Summary = Findings & { lead: Lead[] };

const HARMS = Object.keys(stalls.NO_HARM) as (keyof stalls.Harm)[];

/** A function that stalls several threads is one culprit, so their groups are added together. */
function addGroup(into: Map<unknown, stalls.Group>, group: stalls.Group): void {
  const shared = into.get(group.key);
  if (!shared) return void into.set(group.key, group);
  for (const harm of HARMS) shared[harm] += group[harm];
  if (stalls.worstFirst(group.worst, shared.worst) < 0) shared.worst = group.worst;
}

export function* summarize(survey: Survey): Steps<Summary> {
  const { threads, durationMs } = survey;
  const { counts } = new Ledger();
  const totals = { ...counts, durationMs, keptFrames: 0, keptFromMs: durationMs };
  const notes = [...new Set(threads.flatMap((thread) => thread.notes))];
  const found: Findings = { totals, stuck: [], culprits: [], incidents: [], loops: [], notes };
  const groups = new Map<unknown, stalls.Group>();
  const worst: [stalls.Stall, kept: boolean][] = [];
  for (const thread of threads) {
    const { frames, stuck = [] } = thread;
    const ledger = yield* wholeLedger(thread);
    for (const name of Object.keys(counts) as (keyof typeof counts)[])
      totals[name] += ledger.counts[name];
    totals.keptFrames += frames.length;
    if (frames.length > 0) {
      const fromMs = frames.get(0, START) + placeOf(survey, frames.tag(0)).offsetMs;
      totals.keptFromMs = Math.min(totals.keptFromMs, fromMs);
    }
    for (const one of stuck) found.stuck.push({ ...one, label: placeOf(survey, one.loop).label });
    for (const stall of ledger.stalls.worst) {
      worst.push([stall, stall.worst.index >= ledger.counts.frames - frames.length]);
    }
    for (const group of ledger.stalls.groups.values()) {
      addGroup(groups, group);
      yield;
    }
    yield* addLoops(found.loops, ledger, thread, survey);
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
  const droppers = found.loops.filter((loop) => loop.droppedTicks >= 0.5);
  yield* sorted(droppers, (a, b) => b.droppedTicks - a.droppedTicks);
  return { ...found, lead: leadOf(found, droppers, survey) };
}

export const LOOP_HEADINGS = [
  'Loop',
  'Frames',
  'Rate',
  'Frame P99',
  'Late P99',
  'Work P99',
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
    losses(loop.loop.isGame ? 0 : loop.skipped, loop.droppedTicks) || '-',
    milliseconds(loop.causedMs),
  ];
}

/** As in "2 loops, 1200 frames in 10.0 s, 3 of them late". */
export function headline({ totals, incidents }: Summary): string {
  const { loops, frames, misses, durationMs } = totals;
  const onlyLast = misses === 0 && incidents.length > 0;
  const late = onlyLast ? 'but the last ran long' : `${misses || 'none'} of them late`;
  return `${counted(loops, 'loop')}, ${counted(frames, 'frame')} in ${seconds(durationMs)}, ${late}`;
}
