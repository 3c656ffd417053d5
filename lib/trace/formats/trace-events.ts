// The Trace Event format, which Perfetto and Chrome's tools read.

import { END, type Evidence, type Loop, REAL_TIME, START } from '../evidence';
import { explainFrames } from '../explain/frames';
import { missOf } from '../explain/misses';
import { summarize } from '../explain/summary';
import { type Survey, survey, threadLabel } from '../explain/survey';
import { describe } from '../explain/words';
import { jsonList } from './json';

const VERSION = 1;
/** Each loop's track poses as a thread, with an id above any real one, so traces can be merged. */
const FIRST_TRACK = 2 ** 30;
const THREAD_NAME = { ph: 'M', cat: '__metadata', name: 'thread_name', ts: 0 };

const nanoseconds = (ms: number): number => Math.round(ms * 1e6);

/** Both ends are rounded, rather than the length, so that rounding makes no two spans overlap. */
function spanOf(start: number, end: number): { ts: number; dur: number } {
  return { ts: nanoseconds(start) / 1000, dur: (nanoseconds(end) - nanoseconds(start)) / 1000 };
}

function* eventsOf(thread: Evidence, surveyed: Survey, newTrack: () => number) {
  const { pid, originMs, pauses } = thread;
  const cat = 'frame-pacer';
  const naming = (tid: number, name: string) => ({ ...THREAD_NAME, pid, tid, args: { name } });

  const tracks = new Map<Loop, number>();
  let firstMs = Infinity;
  for (const frame of explainFrames(thread)) {
    yield;
    if (!frame) continue;
    const { loop, count, tick, latenessMs, skipped, miss } = frame;
    const isReal = loop.base === REAL_TIME;
    const tid = tracks.get(loop) ?? newTrack();
    if (!tracks.has(loop)) {
      tracks.set(loop, tid);
      yield naming(tid, `${surveyed.loops.get(loop)?.label}${isReal ? '' : ' (not real time)'}`);
    }
    if (isReal) firstMs = Math.min(firstMs, frame.start - frame.deltaMs * frame.scale);
    const { ts, dur } = spanOf(originMs + frame.start, originMs + frame.end);
    const ticks = loop.isGame ? frame.ticks : undefined;
    const args = { count, tick, ticks, latenessMs, skipped };
    yield { ph: 'X', cat, name: miss ? 'late frame' : 'frame', pid, tid, ts, dur, args };
    if (!miss) continue;
    const { name: _name, loop: _loop, time: _time, ...fields } = missOf(frame, miss);
    const why = { ...fields, summary: describe(miss, surveyed) };
    yield { ph: 'I', s: 't', cat, name: `miss: ${miss.culprit.kind}`, pid, tid, ts, args: why };
  }

  const tid = newTrack();
  const where = threadLabel(thread, surveyed.threads);
  yield naming(tid, `Garbage collection${where && ` (${where})`}`);
  for (let row = 0; row < pauses.length; row++) {
    const [pause, start, end] = [pauses.tag(row), pauses.get(row, START), pauses.get(row, END)];
    const isShown = pause !== 'profiler' && end >= firstMs;
    const span = spanOf(originMs + start, originMs + end);
    yield isShown ? { ph: 'X', cat, name: `gc: ${pause}`, pid, tid, ...span, args: {} } : undefined;
  }
}

function* allEvents(surveyed: Survey) {
  let track = FIRST_TRACK;
  for (const thread of surveyed.threads) yield* eventsOf(thread, surveyed, () => track++);
}

export function* traceEventText(threads: Evidence[]): Generator<string | undefined> {
  const surveyed = yield* survey(threads);
  const { totals, lead, stuck, notes, culprits, incidents } = yield* summarize(surveyed);
  const warnings = lead.filter(({ kind }) => kind === 'stuck' || kind === 'unsure');
  const allNotes = [...warnings.map(({ text }) => text), ...notes];
  const head = JSON.stringify({ version: VERSION, lead, stuck, notes: allNotes, totals });
  yield '{"traceEvents":';
  yield* jsonList(allEvents(surveyed));
  yield `,\n"displayTimeUnit":"ms",\n"framePacer":${head.slice(0, -1)},\n"culprits":`;
  yield* jsonList(culprits);
  yield ',\n"incidents":';
  yield* jsonList(incidents, ({ loop, ...rest }) => ({ name: loop.name, loop: loop.id, ...rest }));
  yield '}}\n';
}
