// Sums up a thread's frames from the first, so that they need not all be kept.

import { type Evidence, FRAME, type Loop, REAL_TIME, START } from '../evidence';
import type { Culprit } from '../types';
import { type ExplainedFrame, Explainer, frameAt } from './frames';
import { guiltyLoop, type LateFrame, Stalls } from './stalls';
import { ROWS_PER_STEP, type Steps } from './thread-time';

/** Of the loops that no longer run, this many keep totals of their own. */
export const MOST_ENDED_LOOPS = 1000;

/** A thread's evidence, with the ledger of its first frames if there is one. That never changes. */
export type Thread = Evidence & { past?: Ledger | undefined };

export interface LoopTotals {
  frames: number;
  missesByKind: Record<Culprit['kind'], number>;
  causedMs: number;
  elapsedMs: number;
  ticks: number;
  firstStart: number;
  firstDeltaMs: number;
  firstTicks: number;
  /** How many of the thread's frames came before its last. */
  lastIndex: number;
  /** While frames are being added, a punctual one is read only if it is needed. */
  last: ExplainedFrame | undefined;
}

export class Ledger {
  frames = 0;
  misses = 0;
  /** Forgotten loops included. */
  loopCount = 0;
  readonly loops = new Map<Loop, LoopTotals>();
  readonly stalls = new Stalls();
  forgotLoops = false;
  forgotCulprits = false;
  /** The first loop on real time, and when it began, which is when the run did. */
  #first: [Loop, start: number] | undefined;

  /** The ledger of the frames up to `frames`, which `evidence.past` must not have passed. */
  static *upTo(evidence: Thread, frames: number): Steps<[Ledger, Explainer]> {
    const { past, stored, dropped } = evidence;
    const ledger = new Ledger();
    if (past) yield* ledger.#copyFrom(past);
    const [from, to] = [Math.max(0, ledger.frames - dropped), frames - dropped];
    const explainer = yield* Explainer.of(evidence, stored, from, to);
    for (let row = from; row < to; ) {
      row = ledger.#addRows(evidence, explainer, row, Math.min(to, row + ROWS_PER_STEP));
      yield;
    }
    ledger.frames = frames;
    for (const totals of ledger.loops.values()) {
      totals.last = lastOf(totals, evidence);
      yield;
    }
    return [ledger, explainer];
  }

  addDelay(late: LateFrame): void {
    const addedMs = this.stalls.add(late);
    const guilty = guiltyLoop(late);
    if (guilty) this.#totalsOf(guilty).causedMs += addedMs;
  }

  /** Bounds its size. A loop with no frame since the thread's first `frames` counts as ended. */
  *trim(frames: number): Steps<void> {
    if (this.stalls.trim()) this.forgotCulprits = true;
    const ended: [Loop, LoopTotals][] = [];
    for (const entry of this.loops) {
      if (entry[1].lastIndex < frames) ended.push(entry);
      yield;
    }
    ended.sort(([, a], [, b]) => b.causedMs - a.causedMs);
    for (const [loop] of ended.slice(MOST_ENDED_LOOPS)) {
      this.loops.delete(loop);
      this.forgotLoops = true;
      yield;
    }
  }

  /** Every loop that it names, some more than once, with any times at which it is known to have run. */
  *mentions(): Generator<[Loop, start?: number | undefined, end?: number | undefined]> {
    if (this.#first) yield this.#first;
    for (const [loop, { firstStart, last }] of this.loops) yield [loop, firstStart, last?.end];
    const groups = [...this.stalls.groups.values()];
    for (const { loop } of groups) if (loop) yield [loop];
    for (const { worst } of [...groups, ...this.stalls.worst]) {
      yield [worst.frame.loop, worst.frame.start, worst.frame.end];
      if (worst.miss.other) yield [worst.miss.other];
    }
  }

  /** Stops after a miss, which takes far longer than a punctual frame. Gives the next row. */
  #addRows(evidence: Evidence, explainer: Explainer, from: number, to: number): number {
    const { stored, dropped } = evidence;
    for (let row = from; row < to; row++) {
      const loop = stored.tag(row);
      const totals = this.#totalsOf(loop);
      const deltaMs = stored.get(row, FRAME.deltaMs);
      const ticks = stored.get(row, FRAME.ticks);
      if (totals.frames === 0) {
        totals.firstStart = stored.get(row, START);
        totals.firstDeltaMs = deltaMs;
        totals.firstTicks = ticks;
        if (loop.base === REAL_TIME) this.#first ??= [loop, totals.firstStart];
      }
      const isMiss = stored.get(row, FRAME.miss) > 0;
      const frame = isMiss ? explainer.frameAt(row, lastOf(totals, evidence)) : undefined;
      totals.frames += 1;
      totals.elapsedMs += deltaMs;
      totals.ticks += ticks;
      totals.lastIndex = dropped + row;
      totals.last = frame;
      if (frame?.miss) {
        this.misses += 1;
        totals.missesByKind[frame.miss.culprit.kind] += 1;
        this.addDelay({ frame, miss: frame.miss, index: totals.lastIndex });
        return row + 1;
      }
    }
    return to;
  }

  *#copyFrom(past: Ledger): Steps<void> {
    const { frames, misses, loopCount, forgotLoops, forgotCulprits } = past;
    Object.assign(this, { frames, misses, loopCount, forgotLoops, forgotCulprits });
    this.#first = past.#first;
    yield* this.stalls.copyFrom(past.stalls);
    for (const [loop, totals] of past.loops) {
      this.loops.set(loop, { ...totals, missesByKind: { ...totals.missesByKind } });
      yield;
    }
  }

  #totalsOf(loop: Loop): LoopTotals {
    let totals = this.loops.get(loop);
    if (totals) return totals;
    totals = {
      frames: 0,
      missesByKind: { work: 0, loop: 0, gc: 0, code: 0, os: 0 },
      causedMs: 0,
      elapsedMs: 0,
      ticks: 0,
      firstStart: Infinity,
      firstDeltaMs: 0,
      firstTicks: 0,
      lastIndex: -1,
      last: undefined,
    };
    this.loops.set(loop, totals);
    this.loopCount = Math.max(this.loopCount, loop.id);
    return totals;
  }
}

function lastOf({ last, lastIndex }: LoopTotals, { stored, dropped }: Evidence) {
  return last ?? (lastIndex >= dropped ? frameAt(stored, lastIndex - dropped) : undefined);
}

/** What to keep of a thread's first `frames`, in bounded memory. */
export function* pastLedger(evidence: Thread, frames: number): Steps<Ledger> {
  const [ledger] = yield* Ledger.upTo(evidence, frames);
  yield* ledger.stalls.keepSurroundings(evidence.stored, evidence.dropped);
  yield* ledger.trim(evidence.past?.frames ?? 0);
  return ledger;
}

/** The ledger of every frame so far, with the last frames that ran long among its stalls. */
export function* wholeLedger(evidence: Thread): Steps<Ledger> {
  const { stored, dropped } = evidence;
  const [ledger, explainer] = yield* Ledger.upTo(evidence, dropped + stored.length);
  for (const { last: frame, lastIndex: index } of ledger.loops.values()) {
    const miss = frame && explainer.overrunOfLast(frame);
    if (miss) ledger.addDelay({ frame, miss, index });
    yield;
  }
  yield* ledger.stalls.keepSurroundings(stored, dropped);
  return ledger;
}
