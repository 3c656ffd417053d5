// A ledger has a thread's totals and worst stalls so far, so that old frames need not be kept.

import { type Evidence, FRAME, type Loop, MISSES, REAL_TIME, START } from '../evidence';
import { type ExplainedFrame, Explainer, frameAt } from './frames';
import { guiltyLoop, type LateFrame, MOST_GROUPS, mostHarmFirst, Stalls } from './stalls';
import { ROWS_PER_STEP, type Steps, sorted } from './steps';
import { ThreadTime } from './thread-time';

/** Of the loops that no longer run, this many keep totals of their own. */
export const MOST_ENDED_LOOPS = 1000;

/** Late frames that begin this close together share a culprit. A miss is at least 1 ms late. */
const TOGETHER_MS = 0.25;

/** A thread's evidence, with the ledger of its earlier frames. That is copied, never changed. */
export type Thread = Evidence & { past?: Ledger | undefined };

const NO_FRAMES = {
  frames: 0,
  misses: 0,
  skipped: 0,
  droppedTicks: 0,
  /** How long the loop's work kept some frame waiting, its own or another loop's. */
  causedMs: 0,
  elapsedMs: 0,
  ticks: 0,
  first: undefined as ExplainedFrame | undefined,
  /** Reading a frame is slow, so a punctual one is left undefined here until `lastOf` needs it. */
  last: undefined as ExplainedFrame | undefined,
  /** How many of the thread's frames came before its last. */
  lastIndex: -1,
};
export type LoopTotals = typeof NO_FRAMES;

export class Ledger {
  /** These totals include the loops that `trim` has forgotten. */
  counts = { loops: 0, frames: 0, misses: 0, skipped: 0, droppedTicks: 0 };
  loops = new Map<Loop, LoopTotals>();
  stalls = new Stalls();
  forgotLoops = false;
  forgotCulprits = false;
  /** The first frame on real time, with which the run began. */
  first: ExplainedFrame | undefined;

  /** Makes the ledger of the thread's first `frames`, by adding to a copy of `thread.past`. */
  static *upTo(thread: Thread, frames: number): Steps<[Ledger, Explainer]> {
    const { past, dropped } = thread;
    const ledger = past ? yield* past.#copy() : new Ledger();
    const explainer = new Explainer(thread, yield* ThreadTime.byBase(thread));
    const to = frames - dropped;
    for (let row = Math.max(0, ledger.counts.frames - dropped), sharedTo = 0; row < to; row++) {
      const frame = ledger.#addRow(thread, row >= sharedTo ? explainer : undefined, row);
      if (frame?.miss) {
        sharedTo = endOfQueue(thread, row, to);
        ledger.addDelay({ frame, miss: frame.miss, index: dropped + row }, sharedTo - row);
      }
      // Explaining a miss takes far longer than counting a punctual frame, so we yield after each.
      if (frame || row % ROWS_PER_STEP === 0) yield;
    }
    ledger.counts.frames = frames;
    for (const totals of ledger.loops.values()) {
      totals.last = lastOf(totals, thread);
      yield;
    }
    return [ledger, explainer];
  }

  addDelay(late: LateFrame, misses = 1): void {
    const addedMs = this.stalls.add(late, misses);
    const guilty = guiltyLoop(late);
    if (guilty) this.totalsOf(guilty).causedMs += addedMs;
  }

  totalsOf(loop: Loop): LoopTotals {
    let totals = this.loops.get(loop);
    if (totals) return totals;
    totals = Object.assign({}, NO_FRAMES);
    this.loops.set(loop, totals);
    this.counts.loops = Math.max(this.counts.loops, loop.id);
    return totals;
  }

  /** Forgets the mildest culprits and ended loops, which are those with no frame after `frames`. */
  *trim(frames: number): Steps<void> {
    const { groups } = this.stalls;
    const ranked = yield* sorted([...groups.values()], mostHarmFirst);
    for (const { key } of ranked.slice(MOST_GROUPS)) {
      this.forgotCulprits = groups.delete(key);
      yield;
    }
    const ended: [Loop, causedMs: number][] = [];
    for (const [loop, { lastIndex, causedMs }] of this.loops) {
      if (lastIndex < frames) ended.push([loop, causedMs]);
      yield;
    }
    for (const [loop] of (yield* sorted(ended, (a, b) => b[1] - a[1])).slice(MOST_ENDED_LOOPS)) {
      this.forgotLoops = this.loops.delete(loop);
      yield;
    }
  }

  /** Yields every loop that the ledger refers to, some repeatedly, with a frame if it has one. */
  *mentions(): Generator<[Loop, (ExplainedFrame | undefined)?]> {
    if (this.first) yield [this.first.loop, this.first];
    for (const [loop, { first, last }] of this.loops) {
      yield [loop, first];
      yield [loop, last];
    }
    for (const { worst } of [...this.stalls.groups.values(), ...this.stalls.worst]) {
      yield [worst.frame.loop, worst.frame];
      if (worst.miss.other) yield [worst.miss.other];
    }
  }

  /** Adds a frame to the totals. Given an explainer, it returns a miss with its culprit. */
  #addRow(thread: Evidence, explainer: Explainer | undefined, row: number) {
    const { stored, dropped } = thread;
    const totals = this.totalsOf(stored.tag(row));
    totals.first ??= frameAt(stored, row);
    if (totals.first.loop.base === REAL_TIME) this.first ??= totals.first;
    const isMiss = stored.get(row, FRAME.miss) > 0;
    const frame = isMiss ? explainer?.frameAt(stored, row, lastOf(totals, thread)) : undefined;
    totals.last = frame;
    totals.lastIndex = dropped + row;
    totals.frames += 1;
    totals.elapsedMs += stored.get(row, FRAME.deltaMs);
    totals.ticks += stored.get(row, FRAME.ticks);
    const droppedTicks = stored.get(row, FRAME.droppedTicks);
    if (!isMiss && !droppedTicks) return undefined;
    for (const counts of [totals, this.counts]) {
      counts.misses += Number(isMiss);
      counts.skipped += stored.get(row, FRAME.skipped);
      counts.droppedTicks += droppedTicks;
    }
    return frame;
  }

  /** This avoids spreads, which would give each copy a new shape in V8, and slow its readers. */
  *#copy(): Steps<Ledger> {
    const copy = Object.assign(new Ledger(), this, { loops: new Map(), stalls: new Stalls() });
    copy.counts = Object.assign({}, this.counts);
    copy.stalls.worst = [...this.stalls.worst];
    for (const [key, group] of this.stalls.groups) {
      copy.stalls.groups.set(key, Object.assign({}, group));
      yield;
    }
    for (const [loop, totals] of this.loops) {
      copy.loops.set(loop, Object.assign({}, totals));
      yield;
    }
    return copy;
  }
}

/**
 * Among many loops, one short pause makes hundreds of frames late, and explaining each would make
 * still more late. So misses that lost nothing, and began right after the one at `first`, count
 * towards its culprit. Returns the row after the last of them.
 */
function endOfQueue({ stored }: Evidence, first: number, to: number): number {
  if (stored.tag(first).base !== REAL_TIME) return first + 1;
  const mostMs = stored.get(first, FRAME.latenessMs);
  for (let row = first; row < to; row++) {
    const lateMs = stored.get(row, FRAME.latenessMs);
    const isAlike =
      Math.abs(stored.get(row, START) - stored.get(first, START)) < TOGETHER_MS &&
      stored.get(row, FRAME.miss) > MISSES.indexOf('overrun') &&
      lateMs < Math.min(mostMs + TOGETHER_MS, stored.get(row, FRAME.periodMs)) &&
      stored.get(row, FRAME.skipped) + stored.get(row, FRAME.droppedTicks) === 0;
    if (!isAlike) return Math.max(row, first + 1);
  }
  return to;
}

function lastOf({ last, lastIndex }: LoopTotals, { stored, dropped }: Evidence) {
  return last ?? (lastIndex >= dropped ? frameAt(stored, lastIndex - dropped) : undefined);
}

/** The ledger to keep when a thread's first `frames` are dropped. Its size is bounded. */
export function* pastLedger(thread: Thread, frames: number): Steps<Ledger> {
  const [ledger] = yield* Ledger.upTo(thread, frames);
  yield* ledger.stalls.keepSurroundings(thread.stored, thread.dropped);
  yield* ledger.trim(thread.past?.counts.frames ?? 0);
  return ledger;
}

/** The ledger for a report. It also counts as a stall any loop's last frame that ran long. */
export function* wholeLedger(thread: Thread): Steps<Ledger> {
  const { stored, dropped, stuck = [] } = thread;
  const [ledger, explainer] = yield* Ledger.upTo(thread, dropped + stored.length);
  for (const { last: frame, lastIndex: index } of ledger.loops.values()) {
    const miss = frame && explainer.overrunOfLast(frame);
    // If the frame also began late, it and its losses have been counted already.
    const lossless = miss && { ...frame, skipped: 0, droppedTicks: 0 };
    if (lossless) ledger.addDelay({ frame: lossless, miss, index }, frame.miss ? 0 : 1);
    yield;
  }
  // The time for which a loop has been stuck lowers its rate.
  for (const { loop, forMs } of stuck) ledger.totalsOf(loop).elapsedMs += forMs;
  yield* ledger.stalls.keepSurroundings(stored, dropped);
  return ledger;
}
