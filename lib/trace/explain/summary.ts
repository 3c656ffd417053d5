// What the terminal and the page say of a recording: a row for each loop, and the worst frames.

import type { Loop } from '../evidence';
import type { Culprit } from '../types';
import { type ExplainedFrame, type Explanation, explainFrames } from './frames';
import { P99 } from './p99';
import type { Survey, SurveyedLoop } from './survey';
import type { Steps } from './thread-time';
import { describe } from './words';

export interface LoopSummary {
  loop: Loop;
  label: string;
  frames: number;
  misses: number;
  missesByKind: Record<Culprit['kind'], number>;
  fps: number;
  frameTimeP99Ms: number;
  latenessP99Ms: number;
  workP99Ms: number;
}

/** The worst of some frames that were late together, for one reason. */
export interface Incident {
  label: string;
  count: number;
  /** Since the recording's first frame. */
  atMs: number;
  latenessMs: number;
  kind: Culprit['kind'];
  words: string;
  frames: number;
}

export interface Summary {
  loops: LoopSummary[];
  /** Worst first. */
  incidents: Incident[];
  notes: string[];
}

const MOST_INCIDENTS = 20;

class Tally {
  readonly missesByKind = { work: 0, loop: 0, gc: 0, code: 0, os: 0 };
  elapsedMs = 0;
  readonly frameTime: P99;
  readonly lateness: P99;
  readonly work: P99;

  constructor(frames: number) {
    this.frameTime = new P99(frames);
    this.lateness = new P99(frames);
    this.work = new P99(frames);
  }

  add(frame: ExplainedFrame): void {
    if (frame.miss) this.missesByKind[frame.miss.culprit.kind] += 1;
    this.elapsedMs += frame.deltaMs;
    this.frameTime.add(frame.deltaMs);
    this.lateness.add(frame.latenessMs);
    this.work.add(frame.workMs);
  }
}

interface Group {
  frame: ExplainedFrame;
  miss: Explanation;
  frames: number;
  /** When the last of its delays ended. */
  end: number;
}

/** One stall makes every loop late, and a loop that catches up is late many times over. */
class WorstGroups {
  readonly worst: Group[] = [];
  readonly #open = new Map<string, Group>();

  beginThread(): void {
    this.#open.clear();
  }

  add(frame: ExplainedFrame, miss: Explanation): void {
    const { kind } = miss.culprit;
    const key = `${frame.loop.base} ${kind} ${kind === 'work' ? frame.loop.id : ''}`;
    let group = this.#open.get(key);
    if (!group || miss.delay.start > group.end) {
      group = { frame, miss, frames: 0, end: miss.delay.end };
      this.#open.set(key, group);
    }
    group.frames += 1;
    group.end = Math.max(group.end, miss.delay.end);
    if (miss.latenessMs < group.miss.latenessMs) return;
    group.frame = frame;
    group.miss = miss;

    const { worst } = this;
    if (miss.latenessMs < (worst[MOST_INCIDENTS - 1]?.miss.latenessMs ?? 0)) return;
    if (!worst.includes(group)) worst.push(group);
    worst.sort((a, b) => b.miss.latenessMs - a.miss.latenessMs).splice(MOST_INCIDENTS);
  }
}

export function* summarize(
  survey: Survey,
  onFrame?: (frame: ExplainedFrame) => void,
): Steps<Summary> {
  const surveyed = (loop: Loop): SurveyedLoop => survey.loops.get(loop) as SurveyedLoop;
  const tallies = new Map<Loop, Tally>();
  const groups = new WorstGroups();
  for (const thread of survey.threads) {
    groups.beginThread();
    for (const frame of explainFrames(thread)) {
      yield;
      if (!frame) continue;
      const tally = tallies.get(frame.loop) ?? new Tally(surveyed(frame.loop).frames);
      tallies.set(frame.loop, tally);
      tally.add(frame);
      onFrame?.(frame);
      if (frame.miss) groups.add(frame, frame.miss);
    }
  }

  const loops: LoopSummary[] = [];
  for (const [loop, { missesByKind, elapsedMs, frameTime, lateness, work }] of tallies) {
    const { label, frames } = surveyed(loop);
    loops.push({
      loop,
      label,
      frames,
      misses: Object.values(missesByKind).reduce((sum, count) => sum + count),
      missesByKind,
      fps: (1000 * frames) / elapsedMs,
      frameTimeP99Ms: frameTime.value,
      latenessP99Ms: lateness.value,
      workP99Ms: work.value,
    });
    yield;
  }
  const incidents = groups.worst.map(({ frame, miss, frames }) => ({
    label: surveyed(frame.loop).label,
    count: frame.count,
    atMs: frame.start + surveyed(frame.loop).offsetMs,
    latenessMs: miss.latenessMs,
    kind: miss.culprit.kind,
    words: describe(miss, survey),
    frames,
  }));
  const notes = [...new Set(survey.threads.flatMap((thread) => thread.notes))];
  return { loops, incidents, notes };
}

export const LOOP_HEADINGS = [
  'Loop',
  'Frames',
  'Rate',
  'Frame P99',
  'Late P99',
  'Work P99',
  'Misses',
];

export function loopCells(loop: LoopSummary): string[] {
  const times = [loop.frameTimeP99Ms, loop.latenessP99Ms, loop.workP99Ms];
  return [
    loop.label,
    String(loop.frames),
    Number.isFinite(loop.fps) ? `${loop.fps.toFixed(2)} fps` : '-',
    ...times.map((ms) => `${ms.toFixed(2)} ms`),
    String(loop.misses),
  ];
}

export function incidentCells({ label, count, latenessMs, words, frames }: Incident): string[] {
  const more = frames > 1 ? `, and delayed ${frames} frames` : '';
  return [label, `tick ${count}`, `${latenessMs.toFixed(1)} ms late`, words + more];
}

/** As in "2 loops, 1200 frames in 10.0 s, 3 of them late". */
export function headline({ loops }: Summary, { durationMs }: Survey): string {
  const counted = (count: number, noun: string): string =>
    `${count} ${noun}${count === 1 ? '' : 's'}`;
  const frames = loops.reduce((sum, loop) => sum + loop.frames, 0);
  const misses = loops.reduce((sum, loop) => sum + loop.misses, 0);
  const seconds = (durationMs / 1000).toFixed(1);
  return `${counted(loops.length, 'loop')}, ${counted(frames, 'frame')} in ${seconds} s, ${misses || 'none'} of them late`;
}
