import { END, evidenceOf, makeTables, START, type Tables, type ThreadInfo } from './evidence';
import { type Ledger, MOST_ENDED_LOOPS, pastLedger, type Thread } from './explain/ledger';
import { MOST_GROUPS, MOST_STALLS } from './explain/stalls';
import { finish, type Steps } from './explain/steps';
import { seconds } from './explain/words';
import { runSlice, runSpell, sleep } from './spare-time';

/** However few frames are asked for, a miss needs the frames around it to find its culprit. */
export const LEAST_CAPACITY = 32_768;
/** The collections and samples that explain a frame arrive within this time. */
const SETTLE_MS = 1500;
/**
 * Summing up takes a break after each millisecond, because a thread that never sleeps loses its
 * core to V8's helper threads. If there are no gaps, it waits `PATIENCE_MS` before it goes on.
 */
const BREAK_MS = 4;
const PATIENCE_MS = 30;
/** A store that is cut down keeps this many rows of each other table for each of its frames. */
const ROWS_PER_FRAME = 4;
const NO_THREAD: ThreadInfo = { pid: 0, threadId: 0, originMs: 0, notes: [] };

/**
 * One thread's recording, of any length. Whenever half of a table is new, the new frames are summed
 * up into a ledger, so that it is done before they or their evidence are dropped.
 */
export class Store {
  readonly tables: Tables;
  past: Ledger | undefined;
  readonly #maxFrames: number;
  #job: Steps<void> | undefined;
  #isInGaps = false;
  /** How many rows these two tables had been given when the last summing up began. */
  #seen = { pauses: 0, samples: 0 };
  /** The frames that were dropped before they could be summed up. */
  #unexplained = 0;

  constructor(maxFrames: number) {
    this.#maxFrames = maxFrames;
    this.tables = makeTables(Math.max(maxFrames, LEAST_CAPACITY));
  }

  /** Sums up in the gaps between frames, or else a little after each frame that leaves none. */
  readonly afterFrame = (leavesGap: boolean): void => {
    if (!this.#job && !this.#isDue()) return;
    this.#job ??= this.#sumUp(this.tables.frames.capacity);
    if (!leavesGap) runSlice(this.#job);
    else if (!this.#isInGaps) void this.#runInGaps(this.#job);
  };

  /** Sums up at once, for a process with no frames to delay. Call it every few thousand rows. */
  catchUp(): void {
    if (this.#isDue()) finish(this.#sumUp(this.tables.frames.capacity));
  }

  /** If it holds far more than `count` frames need, sums up at once and frees the rest. */
  cutDownTo(count: number): void {
    const { frames, stints, ...others } = this.tables;
    const rings = Object.values(others);
    const longest = Math.max(frames.length, ...rings.map(({ length }) => length / ROWS_PER_FRAME));
    if (longest < 1.5 * count + 128) return;
    finish(this.#sumUp(count));
    for (const ring of [frames, stints]) ring.keepLatest(count);
    for (const ring of rings) ring.keepLatest(ROWS_PER_FRAME * count);
  }

  /** `share` replaces `maxFrames` when several threads have to divide that among them. */
  evidence(thread: ThreadInfo, endMs: number, share?: number): Thread {
    const evidence = evidenceOf(thread, this.tables);
    const frames = this.tables.frames.rows(share ?? this.#maxFrames);
    const unexplained =
      this.#unexplained + Math.max(0, evidence.dropped - (this.past?.counts.frames ?? 0));
    const notes = [...this.#leftOut(frames, unexplained, share), ...thread.notes];
    return { ...evidence, frames, notes, hasGaps: unexplained > 0, past: this.past, endMs };
  }

  #isDue(): boolean {
    const { frames, pauses, samples } = this.tables;
    const newRows = Math.max(
      frames.added - (this.past?.counts.frames ?? 0),
      pauses.added - this.#seen.pauses,
      samples.added - this.#seen.samples,
    );
    return 2 * newRows >= frames.capacity;
  }

  async #runInGaps(job: Steps<void>): Promise<void> {
    this.#isInGaps = true;
    while (!(await runSpell(job, PATIENCE_MS))) await sleep(BREAK_MS);
    this.#isInGaps = false;
  }

  /**
   * Adds the new frames to `past`. The newest are left for next time, since their evidence may
   * still be on its way. A few older ones are read again, because they may be the culprits.
   */
  *#sumUp(room: number): Steps<void> {
    const { frames, pauses, samples } = this.tables;
    this.#seen = { pauses: pauses.added, samples: samples.added };
    const counted = this.past?.counts.frames ?? 0;
    const margin = Math.floor(room / 8);
    const evidence = evidenceOf(NO_THREAD, this.tables, frames.added - counted + margin);
    const { stored, dropped } = evidence;
    const latestEnd = stored.length > 0 ? stored.get(stored.length - 1, END) : 0;
    const settled = dropped + stored.countUpTo(END, latestEnd - SETTLE_MS);
    const upTo = Math.max(settled, frames.added - margin, counted);
    this.past = yield* pastLedger({ past: this.past, ...evidence }, upTo);
    this.#unexplained += Math.max(0, dropped - counted);
    stored.release();
    evidence.stints.release();
    this.#job = undefined;
  }

  *#leftOut(kept: Thread['frames'], unexplained: number, share?: number): Generator<string> {
    const { added } = this.tables.frames;
    const whole = `Totals, culprits and the ${MOST_STALLS} worst stalls are of the whole run.`;
    if (added > kept.length && share !== undefined) {
      yield `Only the latest frames of each thread are kept, and each P99 is of those. ${whole}`;
    } else if (added > kept.length) {
      const last = kept.length - 1;
      const spanMs = kept.get(last, END) - kept.get(0, START);
      const span =
        kept.tag(0).base === kept.tag(last).base ? `, which span ${seconds(spanMs)}` : '';
      yield `Of ${added} frames, the first ${added - kept.length} are no longer kept. Each P99 is of the rest${span}. ${whole}`;
    }
    if (unexplained > 0) {
      yield `The thread was too busy to sum up ${unexplained} early frames. They are in the total of frames, but their delays and culprits are left out.`;
    }
    if (this.past?.forgotLoops) {
      yield `Of the loops that ended long ago, only the ${MOST_ENDED_LOOPS} that caused most delay are listed.`;
    }
    if (this.past?.forgotCulprits) {
      yield `Of the culprits from long ago, only the ${MOST_GROUPS} that caused most delay are listed.`;
    }
  }
}
