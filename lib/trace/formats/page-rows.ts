// Merges the latest frames and the worst stalls of the whole run into the rows of a page.

import type { Loop } from '../evidence';
import type { ExplainedFrame } from '../explain/frames';
import { groupKey } from '../explain/stalls';
import type { Incident, Summary } from '../explain/summary';
import type { Survey } from '../explain/survey';
import { describe } from '../explain/words';
import type { FrameRow, Reason } from './page-data';

type Figures = Omit<Incident['around'][number], 'late'>;
type Blame = [culprit: number, reason: number] | [];

const rounded = (ms: number): number => Math.round(1000 * ms) / 1000;

export class PageRows {
  /** Each is here once, however many rows have it. It is complete when the rows are. */
  readonly reasons: Reason[] = [];
  readonly #reasonIndexes = new Map<string, number>();
  readonly #loopIndexes = new Map<Loop, number>();
  readonly #culpritIndexes: Map<unknown, number>;
  readonly #summary: Summary;
  readonly #survey: Survey;

  constructor(summary: Summary, survey: Survey) {
    this.#summary = summary;
    this.#survey = survey;
    this.#culpritIndexes = new Map(summary.culprits.map(({ key }, index) => [key, index]));
  }

  /** Yields a row for each frame, and `undefined` wherever the caller may take a break. */
  *of(frames: Iterable<ExplainedFrame | undefined>): Generator<FrameRow | undefined> {
    for (const [index, { loop }] of this.#summary.loops.entries()) {
      this.#loopIndexes.set(loop, index);
      yield;
    }
    const ofIncidents = new Map<Loop, Map<number, FrameRow>>();
    for (const incident of this.#summary.incidents) {
      const { loop, kind, words, kept, frames, group, around } = incident;
      const rows = ofIncidents.get(loop) ?? new Map<number, FrameRow>();
      ofIncidents.set(loop, rows);
      for (const near of around)
        if (!rows.has(near.count)) rows.set(near.count, this.#row(loop, near, []));
      // The page counts a stall's misses itself, but of an early one it has only the worst.
      const more = !kept && frames > 1 ? `, and delayed ${frames} frames` : '';
      const { deltaMs = 0, workMs = 0 } =
        around.find(({ count }) => count === incident.count) ?? {};
      const blame = this.#blame(group, [kind, words + more]);
      rows.set(incident.count, this.#row(loop, { ...incident, deltaMs, workMs }, blame));
      yield;
    }

    for (const frame of frames) {
      if (!frame) {
        yield;
        continue;
      }
      // A loop's last frame can be an incident without being a miss, so the incident's row stands.
      const rows = ofIncidents.get(frame.loop);
      if (frame.miss) rows?.delete(frame.count);
      yield rows?.has(frame.count) ? undefined : this.#rowOf(frame);
    }
    for (const rows of ofIncidents.values()) yield* rows.values();
  }

  #rowOf(frame: ExplainedFrame): FrameRow {
    const { loop, count, tick, start, deltaMs, workMs, miss } = frame;
    const atMs = start + (this.#survey.loops.get(loop)?.offsetMs ?? 0);
    const { latenessMs } = miss ?? frame;
    const blame: Blame = miss
      ? this.#blame(groupKey({ frame, miss }), [miss.culprit.kind, describe(miss, this.#survey)])
      : [];
    return this.#row(loop, { count, tick, atMs, deltaMs, latenessMs, workMs }, blame);
  }

  #row(
    loop: Loop,
    { count, tick, atMs, deltaMs, latenessMs, workMs }: Figures,
    blame: Blame,
  ): FrameRow {
    const index = this.#loopIndexes.get(loop) ?? -1;
    return [
      index,
      count,
      tick ?? null,
      rounded(atMs),
      rounded(deltaMs),
      rounded(latenessMs),
      rounded(workMs),
      ...blame,
    ];
  }

  #blame(group: unknown, reason: Reason): Blame {
    const key = reason.join();
    const index = this.#reasonIndexes.get(key) ?? this.reasons.push(reason) - 1;
    this.#reasonIndexes.set(key, index);
    return [this.#culpritIndexes.get(group) ?? -1, index];
  }
}
