// Turns the latest frames, and the worst stalls of the whole run, into the rows of a page.

import type { Loop } from '../evidence';
import type { ExplainedFrame } from '../explain/frames';
import { groupKey, guiltyLoop } from '../explain/stalls';
import type { Incident, Summary } from '../explain/summary';
import type { Survey } from '../explain/survey';
import { describe } from '../explain/words';
import type { Blame, FrameRow } from './page-data';

type Figures = Omit<Incident['around'][number], 'late'>;
type Blamed = Pick<Incident, 'group' | 'culprit' | 'words' | 'guilty'>;

const rounded = (ms: number): number => Math.round(1000 * ms) / 1000;

/** Yields `undefined` wherever the caller may take a break. */
export function* pageRows(
  frames: Iterable<ExplainedFrame | undefined>,
  summary: Summary,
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
    const atMs = start + (survey.loops.get(loop)?.offsetMs ?? 0);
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
    // The page counts a stall's misses itself, but of an early one it has only the worst.
    const words = incident.words + (!kept && misses > 1 ? `, and delayed ${misses} frames` : '');
    yield rowOf(loop, { ...incident, deltaMs, workMs }, { ...incident, words });
  }
}
