import { END, type Evidence, REAL_TIME, START, STINT } from '../evidence';
import { Spans } from './spans';
import { ROWS_PER_STEP, type Steps } from './steps';

/** The gap before the first frame has no known start, so it is taken to be this long. */
const LONGEST_FIRST_GAP_MS = 3_600_000;
/** If V8 began marking and no collection has followed yet, the marking counts for this long. */
const LONGEST_MARKING_MS = 10_000;

/** Who had the thread when, in the time of one base. Each span's tag is its row of evidence. */
export class ThreadTime {
  readonly collections: Spans;
  /** From when V8 began to mark the heap, in small steps inside the program, to the collection. */
  readonly markings: Spans;
  readonly profiler: Spans;
  /** The frames' stints. A pause inside one does not count towards its weight. */
  readonly stints: Spans;
  /** The gaps before frames for which the OS woke the thread late. */
  readonly lateSleeps: Spans;
  #lastEnd: number | undefined;

  /** Pauses, samples and readings are in real time, so they are used only if the base `isReal`. */
  constructor(
    readonly evidence: Evidence,
    readonly isReal: boolean,
    { stints, wakes } = { stints: 0, wakes: 0 },
  ) {
    const pauses = isReal ? evidence.pauses.length : 0;
    this.collections = new Spans(pauses);
    this.markings = new Spans(pauses);
    this.profiler = new Spans(pauses);
    this.stints = new Spans(stints, this.unpaused);
    this.lateSleeps = new Spans(wakes, this.unpaused);
  }

  /** Gives one for each base that has a row of `stints`. */
  static *byBase(evidence: Evidence): Steps<Map<number, ThreadTime>> {
    const { stints } = evidence;
    const counts = new Map<number, { stints: number; wakes: number }>();
    for (let row = 0; row < stints.length; row++) {
      const { base } = stints.tag(row);
      const count = counts.get(base) ?? { stints: 0, wakes: 0 };
      if (count.stints++ === 0) counts.set(base, count);
      count.wakes += stints.get(row, STINT.wokeLate);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    const times = new Map<number, ThreadTime>();
    for (const [base, count] of counts) {
      const time = new ThreadTime(evidence, base === REAL_TIME, count);
      times.set(base, time);
      if (time.isReal) yield* time.#addPauses();
      yield;
    }
    for (let row = 0; row < stints.length; row++) {
      (times.get(stints.tag(row).base) as ThreadTime).#addStint(row);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    return times;
  }

  /** The length of a stretch, less the pauses in it. */
  readonly unpaused = (from: number, to: number): number =>
    Math.max(0, to - from - this.collections.total(from, to) - this.profiler.total(from, to));

  *#addPauses(): Steps<void> {
    const { pauses } = this.evidence;
    let markingBegan = NaN;
    for (let row = 0; row < pauses.length; row++) {
      const [pause, start] = [pauses.tag(row), pauses.get(row, START)];
      const spans = pause === 'profiler' ? this.profiler : this.collections;
      spans.add(row, start, pauses.get(row, END));
      if (pause === 'incremental') markingBegan ||= start;
      if (pause === 'major') {
        this.markings.add(row, markingBegan, start);
        markingBegan = NaN;
      }
      if (row % ROWS_PER_STEP === 0) yield;
    }
    this.markings.add(-1, markingBegan, markingBegan + LONGEST_MARKING_MS);
  }

  #addStint(row: number): void {
    const { stints } = this.evidence;
    const start = stints.get(row, START);
    const gapBegan = this.#lastEnd ?? start - LONGEST_FIRST_GAP_MS;
    if (stints.get(row, STINT.wokeLate)) this.lateSleeps.add(row, gapBegan, start);
    this.#lastEnd = stints.get(row, END);
    this.stints.add(row, start, this.#lastEnd);
  }
}
