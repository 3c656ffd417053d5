// A first look at a recording: which loops and files it has, what to call them, and when it ran.

import { END, type Evidence, type Loop, REAL_TIME, START } from '../evidence';
import type { Site } from '../types';
import type { Thread } from './ledger';
import { ROWS_PER_STEP, type Steps } from './steps';

interface SurveyedLoop {
  /** Its name, with a number or a thread added if that is needed to tell it from the others. */
  label: string;
  /** How many of its frames are kept, and when the first of those began, on its base clock. */
  frames: number;
  keptFrom: number;
  /** Adding this to a time on its base gives the time since the recording's first frame. */
  offsetMs: number;
  line: { first: number; last: number };
}

export interface Survey {
  threads: Thread[];
  loops: Map<Loop, SurveyedLoop>;
  /** What to call each file that the profiler saw. */
  fileNames: Map<string, string>;
  /** Of the whole run. */
  durationMs: number;
}

export const placeOf = ({ loops }: Survey, loop: Loop) => loops.get(loop) as SurveyedLoop;

export function threadLabel({ pid, threadId }: Evidence, threads: Evidence[]): string {
  const worker = threadId > 0 && threads.length > 1 ? [`worker ${threadId}`] : [];
  const process = threads.some((thread) => thread.pid !== pid) ? [`pid ${pid}`] : [];
  return [...process, ...worker].join(', ');
}

export function* survey(threads: Thread[]): Steps<Survey> {
  const loops = new Map<Loop, SurveyedLoop>();
  const files = new Set<string | undefined>();
  // All loops on real time share one time line. Any other base has its own, from its first frame.
  const real = { first: Infinity, last: -Infinity };

  for (const thread of threads) {
    const { frames, stored, stints, samples, past, stuck = [] } = thread;
    const lines = new Map([[REAL_TIME, real]]);
    const own = new Map<Loop, SurveyedLoop>();
    const nameCounts = new Map<string | undefined, number>();
    const meet = (loop: Loop, start = Infinity, end = -Infinity): SurveyedLoop => {
      const line = lines.get(loop.base) ?? { first: Infinity, last: -Infinity };
      const originMs = line === real ? thread.originMs : 0;
      line.first = Math.min(line.first, originMs + start);
      line.last = Math.max(line.last, originMs + end);
      if (!own.has(loop)) {
        lines.set(loop.base, line);
        own.set(loop, { label: '', frames: 0, keptFrom: NaN, offsetMs: originMs, line });
        nameCounts.set(loop.name, (nameCounts.get(loop.name) ?? 0) + 1);
      }
      return own.get(loop) as SurveyedLoop;
    };

    for (const [loop, frame] of past?.mentions() ?? []) {
      meet(loop, frame?.start, frame?.end);
      files.add((frame?.miss?.culprit as Site | undefined)?.file);
      yield;
    }
    for (let row = 0; row < Math.max(stored.length, stints.length, samples.length); row++) {
      if (row < stored.length) {
        const start = stored.get(row, START);
        const surveyed = meet(stored.tag(row), start, stored.get(row, END));
        if (row >= stored.length - frames.length && surveyed.frames++ === 0)
          surveyed.keptFrom = start;
      }
      // A loop whose only frame has not ended is in `stints` alone, and may be a culprit.
      if (row < stints.length) meet(stints.tag(row));
      if (row < samples.length) files.add(samples.tag(row).file);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (const { loop } of stuck) meet(loop);
    const where = threadLabel(thread, threads);
    for (const [loop, entry] of own) {
      const { name, id } = loop;
      const numbered = nameCounts.get(name) === 1 ? name : `${name} #${id}`;
      entry.label = `${name?.trim() ? numbered : `loop ${id}`}${where && ` (${where})`}`;
      loops.set(loop, entry);
      yield;
    }
  }

  let durationMs = 0;
  for (const loop of loops.values()) {
    loop.offsetMs -= loop.line.first;
    durationMs = Math.max(durationMs, loop.line.last - loop.line.first);
    yield;
  }
  return { threads, loops, fileNames: yield* shortNames(files), durationMs };
}

/** Gives each file's name, with as many of its folders as tell it from the other files. */
function* shortNames(files: Set<string | undefined>): Steps<Map<string, string>> {
  const endings = new Map<string, string[]>();
  const uses = new Map<string, number>();
  for (const file of files) {
    if (!file) continue;
    // As in "index.js", then "chat/index.js", and so on to the whole path.
    const own = file.split(/[\\/]/).map((_, index, parts) => parts.slice(-1 - index).join('/'));
    endings.set(file, own);
    for (const ending of own) uses.set(ending, (uses.get(ending) ?? 0) + 1);
    yield;
  }
  const names = new Map<string, string>();
  for (const [file, own] of endings) {
    names.set(file, own.find((ending) => uses.get(ending) === 1) ?? file);
    yield;
  }
  return names;
}
