// Turns the latest frames, and the worst stalls of the whole run, into the rows of a page.

import type { Loop } from '../evidence';
import type { Findings, Incident } from '../explain/findings';
import type { ExplainedFrame } from '../explain/frames';
import { groupKey, guiltyLoop } from '../explain/stalls';
import { placeOf, type Survey } from '../explain/survey';
import { describe } from '../explain/words';
import type { Culprit } from '../types';

/** A page holds many of these, so they are arrays. One frame can have more than one row. */
export type FrameRow = [
  /** An index into `loops`, or -1 for a loop that a very long run has forgotten. */
  loop: number,
  count: number,
  tick: number | null,
  /** Since the run's first frame. */
  atMs: number,
  deltaMs: number,
  latenessMs: number,
  workMs: number,
  /** Only for a miss. */
  blame?: Blame,
];

/** `culprit` is an index into `culprits`. The last two name the guilty frame, if there is one. */
type Blame = [culprit: number, kind: Culprit['kind'], words: string, loop?: number, count?: number];

type Figures = Omit<Incident['around'][number], 'late'>;
type Blamed = Pick<Incident, 'group' | 'culprit' | 'words' | 'guilty'>;

const rounded = (ms: number): number => Math.round(1000 * ms) / 1000;

/** Yields `undefined` wherever the caller may take a break. */
export function* pageRows(
  frames: Iterable<ExplainedFrame | undefined>,
  summary: Findings,
  survey: Survey,
): Generator<FrameRow | undefined> {
  const culprits = new Map(summary.culprits.map(({ key }, index) => [key, index]));
  const loops = new Map<Loop, number>();
  for (const { loop } of summary.loops) yield void loops.set(loop, loops.size);

  const blameOf = ({ group, culprit, words, guilty }: Blamed): Blame => {
    const { count } = culprit as { count?: number };
    return [culprits.get(group) ?? -1, culprit.kind, words, guilty && loops.get(guilty), count];
  };
  const rowOf = (loop: Loop, figures: Figures, blamed?: Blamed): FrameRow => {
    const { count, tick = null, atMs, deltaMs, latenessMs, workMs } = figures;
    const times = [atMs, deltaMs, latenessMs, workMs].map(rounded);
    const row = [loops.get(loop) ?? -1, count, tick, ...times];
    return (blamed ? [...row, blameOf(blamed)] : row) as FrameRow;
  };
  const rowOfFrame = (frame: ExplainedFrame): FrameRow => {
    const { loop, count, tick, start, deltaMs, workMs, miss } = frame;
    const atMs = start + placeOf(survey, loop).offsetMs;
    const figures = { count, tick, atMs, deltaMs, workMs, latenessMs: (miss ?? frame).latenessMs };
    if (!miss) return rowOf(loop, figures);
    const [group, guilty] = [groupKey({ frame, miss }), guiltyLoop({ frame, miss })];
    const words = describe(miss, survey);
    return rowOf(loop, figures, { group, guilty, words, culprit: miss.culprit });
  };

  for (const frame of frames) yield frame && rowOfFrame(frame);
  for (const incident of summary.incidents) {
    const { loop, count, kept, frames: misses, around } = incident;
    for (const near of around) yield rowOf(loop, near);
    const { deltaMs = 0, workMs = 0 } = around.find((near) => near.count === count) ?? {};
    // The page counts a stall's misses itself, but of an old stall it gets only the worst frame.
    const words = incident.words + (!kept && misses > 1 ? `, and delayed ${misses} frames` : '');
    yield rowOf(loop, { ...incident, deltaMs, workMs }, { ...incident, words });
  }
}
