// A first look at a recording: which loops it has, what to call them, and when they ran.

import { END, type Evidence, type Loop, REAL_TIME, START } from '../evidence';
import { fileNames } from './file-names';
import type { Thread } from './ledger';
import { ROWS_PER_STEP, type Steps } from './thread-time';

export interface SurveyedLoop {
  /** Its name, with as much added as tells it from the others. */
  label: string;
  /** Those that are kept. */
  frames: number;
  /** Add this to a time of its base, for the time since the recording's first frame. */
  offsetMs: number;
}

export interface Survey {
  threads: Evidence[];
  loops: Map<Loop, SurveyedLoop>;
  /** What to call each file that the profiler saw. */
  fileNames: Map<string, string>;
  /** Of the whole run. */
  durationMs: number;
}

export function threadLabel({ pid, threadId }: Evidence, threads: Evidence[]): string {
  const worker = threadId > 0 && threads.length > 1 ? [`worker ${threadId}`] : [];
  const process = threads.some((thread) => thread.pid !== pid) ? [`pid ${pid}`] : [];
  return [...process, ...worker].join(', ');
}

export function* survey(threads: Thread[]): Steps<Survey> {
  const loops = new Map<Loop, SurveyedLoop>();
  // Real time is one line for all threads. Each other base begins at its own first frame.
  const real = { first: Infinity, last: -Infinity };
  const placed: [loop: SurveyedLoop, line: typeof real, originMs: number][] = [];

  for (const thread of threads) {
    const { frames, stored, holds, past } = thread;
    const lines = new Map([[REAL_TIME, real]]);
    const own = new Map<Loop, (typeof placed)[number]>();
    const nameCounts = new Map<string | undefined, number>();
    const meet = (loop: Loop, start = Infinity, end = -Infinity): SurveyedLoop => {
      let entry = own.get(loop);
      if (!entry) {
        const line = lines.get(loop.base) ?? { first: Infinity, last: -Infinity };
        lines.set(loop.base, line);
        entry = [{ label: '', frames: 0, offsetMs: 0 }, line, line === real ? thread.originMs : 0];
        own.set(loop, entry);
        nameCounts.set(loop.name, (nameCounts.get(loop.name) ?? 0) + 1);
      }
      const [surveyed, line, originMs] = entry;
      line.first = Math.min(line.first, originMs + start);
      line.last = Math.max(line.last, originMs + end);
      return surveyed;
    };

    for (const [loop, start, end] of past?.mentions() ?? []) {
      meet(loop, start, end);
      yield;
    }
    for (let row = 0; row < stored.length; row++) {
      const surveyed = meet(stored.tag(row), stored.get(row, START), stored.get(row, END));
      if (row >= stored.length - frames.length) surveyed.frames += 1;
      if (row % ROWS_PER_STEP === 0) yield;
    }
    // A loop whose only frame has not ended is in `holds` alone, and may be a culprit.
    for (let row = 0; row < holds.length; row++) {
      meet(holds.tag(row));
      if (row % ROWS_PER_STEP === 0) yield;
    }
    const where = threadLabel(thread, threads);
    for (const [loop, entry] of own) {
      const { name, id } = loop;
      const numbered = nameCounts.get(name) === 1 ? name : `${name} #${id}`;
      entry[0].label = `${name?.trim() ? numbered : `loop ${id}`}${where && ` (${where})`}`;
      loops.set(loop, entry[0]);
      placed.push(entry);
      yield;
    }
  }

  let durationMs = 0;
  for (const [loop, { first, last }, originMs] of placed) {
    loop.offsetMs = originMs - first;
    durationMs = Math.max(durationMs, last - first);
  }
  return { threads, loops, fileNames: yield* fileNames(threads), durationMs };
}
