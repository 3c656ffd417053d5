import {
  END,
  type Evidence,
  evidenceOf,
  makeTables,
  START,
  type Tables,
  type ThreadInfo,
} from './evidence';
import { type Ledger, MOST_ENDED_LOOPS, pastLedger, type Thread } from './explain/ledger';
import { MOST_GROUPS, MOST_STALLS } from './explain/stalls';
import { finish, type Steps } from './explain/steps';
import { seconds } from './explain/words';

/** However few frames are asked for, a miss needs the frames around it to find its culprit. */
const LEAST_CAPACITY = 32_768;
/** The collections and samples that explain a frame arrive within this time. */
const SETTLE_MS = 1500;
/** A frame does one step, of a few microseconds. This many keep up when every frame is late. */
const STEPS_WHEN_BEHIND = 8;
const BEHIND_AT_SHARE = 0.7;
const NO_THREAD: ThreadInfo = { pid: 0, threadId: 0, originMs: 0, notes: [] };

/**
 * One thread's recording, of any length. Whenever half of a table is new, the new frames are summed
 * up into a ledger, so that it is done before they or their evidence are dropped.
 */
export class Store {
  readonly tables: Tables;
  readonly #maxFrames: number;
  #past: Ledger | undefined;
  #job: Steps<void> | undefined;
  /** The rows that these tables had had when `#past` was begun. */
  #pausesSeen = 0;
  #samplesSeen = 0;

  constructor(maxFrames: number) {
    this.#maxFrames = maxFrames;
    this.tables = makeTables(Math.max(maxFrames, LEAST_CAPACITY));
  }

  /** To be called after each frame. It spreads the work thinly, so as to make no frame late. */
  step(): void {
    const newRows = this.#newRows();
    const { capacity } = this.tables.frames;
    if (2 * newRows < capacity) return;
    this.#job ??= this.#sumUp();
    if (newRows >= capacity) finish(this.#job);
    const steps = newRows < BEHIND_AT_SHARE * capacity ? 1 : STEPS_WHEN_BEHIND;
    for (let step = 0; step < steps; step++) this.#job?.next();
  }

  /** In place of `step`, where no loop is waiting. To be called every few thousand rows. */
  catchUp(): void {
    if (2 * this.#newRows() >= this.tables.frames.capacity) finish(this.#job ?? this.#sumUp());
  }

  evidence(thread: ThreadInfo, endMs: number): Thread {
    const evidence = evidenceOf(thread, this.tables);
    const frames = evidence.stored.latest(this.#maxFrames);
    const notes = [...this.#leftOut(frames), ...thread.notes];
    return { ...evidence, frames, notes, past: this.#past, endMs };
  }

  #newRows(): number {
    const { frames, pauses, samples } = this.tables;
    return Math.max(
      frames.added - (this.#past?.frames ?? 0),
      pauses.added - this.#pausesSeen,
      samples.added - this.#samplesSeen,
    );
  }

  *#sumUp(): Steps<void> {
    const { frames, pauses, samples } = this.tables;
    const seen = [pauses.added, samples.added] as const;
    const evidence = this.evidence(NO_THREAD, NaN);
    const { stored, dropped, past } = evidence;
    const latestEnd = stored.length > 0 ? stored.get(stored.length - 1, END) : 0;
    const upTo = Math.max(
      dropped + stored.countUpTo(END, latestEnd - SETTLE_MS),
      frames.added - Math.floor(frames.capacity / 8),
      past?.frames ?? 0,
    );
    this.#past = yield* pastLedger(evidence, upTo);
    stored.release();
    evidence.holds.release();
    [this.#pausesSeen, this.#samplesSeen] = seen;
    this.#job = undefined;
  }

  *#leftOut(kept: Evidence['frames']): Generator<string> {
    const { added } = this.tables.frames;
    if (added > kept.length) {
      const last = kept.length - 1;
      const span =
        kept.tag(0).base === kept.tag(last).base
          ? `, which span ${seconds(kept.get(last, END) - kept.get(0, START))}`
          : '';
      yield `Of ${added} frames, the first ${added - kept.length} are no longer kept. Each P99 is of the rest${span}. Totals, culprits and the ${MOST_STALLS} worst stalls are of the whole run.`;
    }
    if (this.#past?.forgotLoops) {
      yield `Of the loops that ended long ago, only the ${MOST_ENDED_LOOPS} that caused most delay are listed.`;
    }
    if (this.#past?.forgotCulprits) {
      yield `Of the culprits from long ago, only the ${MOST_GROUPS} that caused most delay are listed.`;
    }
  }
}
