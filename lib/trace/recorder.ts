import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { isMainThread, threadId } from 'node:worker_threads';
import { LOOP_CHANNEL, type LoopEvent, type LoopIdentity } from '../loops/frame-channel';
import { keepIdleTimeWhileProfiling, waitsInLibuv } from '../platform/node/busy-time';
import { realNow } from '../platform/node/real-now';
import {
  END,
  FRAME,
  HOLD,
  hrtimeMs,
  type Loop,
  MISSES,
  REAL_TIME,
  START,
  STUCK_MS,
  type Stuck,
  type Tables,
  type ThreadInfo,
} from './evidence';
import { canWatchGc, GcWatch } from './watch/gc-watch';
import { LoopClock } from './watch/loop-clock';
import { OsWatch } from './watch/os-watch';
import { Sampler } from './watch/sampler';

const NOTES = {
  gc: 'This runtime does not report garbage collections, so each counts as the code that it interrupted.',
  idle: 'This thread does not report its idle time, so a frame that awaits counts as holding the thread.',
  cores:
    'This OS does not report how long a thread waits for a core, so a wait in the middle of some work counts as that work.',
  clock:
    'A loop runs on a virtual or custom clock. Its times are not real, so only loops on the same clock are compared with it.',
  worker:
    'A worker is not told when its process is stopped, as by SIGSTOP, so that time can count as its code.',
  blocking:
    'A loop blocks its thread. Only the collections that made its frames run long are recorded, each placed at the end of its frame.',
};

/** Loops can be abandoned in mid-frame, so only this many frames are followed, and fewer told. */
const MOST_AWAITING = 10_000;
const MOST_STUCK = 20;

type Begin = Extract<LoopEvent, { stage: 'begin' }>;
/** `leavesGap` is false for a loop that blocks the thread, or that never waits in real time. */
type AfterFrame = (leavesGap: boolean) => void;

interface Watched {
  readonly identity: LoopIdentity;
  readonly loop: Loop;
  readonly clock: LoopClock;
  /** Of its latest frame. To keep the event itself would lengthen each garbage collection. */
  frame: Begin['frame'];
  blocking: boolean;
  hasCallback: boolean;
  /** Read only for a clock on another. Any other's frame has the time already. */
  began: number | undefined;
  idleBefore: number;
  /** When its last frame began, in the base's time. */
  lastStart: number;
  /** A `GameLoop`'s `ticksRun` when its latest frame began. */
  ticksBefore: number;
  /** Its `droppedTicks` when its last frame ended. */
  droppedBefore: number;
}

const beganAt = ({ began, frame }: Watched): number => began ?? frame.time;

/** Fills the last two columns of the row that ends at `rowEnd`. */
function writeTicks(
  { identity: { game }, ticksBefore }: Watched,
  values: Float64Array,
  rowEnd: number,
): void {
  values[rowEnd - 2] = game ? game.tick : 0;
  values[rowEnd - 1] = game ? game.ticksRun - ticksBefore || 0 : 0;
}

/** Listens to every loop on this thread, and fills the tables of evidence. */
export class Recorder {
  readonly tables: Tables;
  readonly #originMs = hrtimeMs() - realNow();
  readonly #notes = new Set<string>();
  readonly #watched = new WeakMap<LoopIdentity, Watched>();
  readonly #bases = new WeakMap<object, number>();
  readonly #afterFrame: AfterFrame;
  readonly #gc: GcWatch | undefined;
  readonly #os: OsWatch;
  #sampler: Sampler | undefined;
  #loopCount = 0;

  /** The loop whose frame began last, until that frame or the next one ends its hold. */
  #holder: Watched | undefined;
  /** The loops whose frame was still under way when another began, oldest first. */
  readonly #awaiting = new Set<Watched>();
  #stuckAtStop: Stuck[] | undefined;

  constructor(tables: Tables, profile: boolean, afterFrame: AfterFrame) {
    this.tables = tables;
    this.#afterFrame = afterFrame;
    try {
      if (profile) this.#sampler = new Sampler(this.tables);
    } catch (error) {
      // In an Electron renderer, the inspector throws a string.
      const reason = (error as Error).message ?? error;
      this.#notes.add(`This runtime cannot profile, so no function is named: ${reason}`);
    }
    if (canWatchGc) this.#gc = new GcWatch(this.tables.pauses);
    else this.#notes.add(NOTES.gc);
    this.#os = new OsWatch(this.tables);
    if (!this.#os.knowsCoreWaits) this.#notes.add(NOTES.cores);
    if (!waitsInLibuv) this.#notes.add(NOTES.idle);
    if (!isMainThread && process.platform !== 'win32') this.#notes.add(NOTES.worker);
    subscribe(LOOP_CHANNEL, this.#hear);
  }

  get thread(): ThreadInfo {
    const info = { pid: process.pid, threadId, originMs: this.#originMs, notes: [...this.#notes] };
    return { ...info, seenMs: realNow(), stuck: this.#stuckAtStop ?? this.#stuck() };
  }

  /** Brings the tables up to date with what Node and V8 still hold. */
  collect(): void {
    this.#gc?.collect();
    this.#sampler?.collect();
  }

  /** Hears no more frames. The evidence about those so far goes on arriving until `close()`. */
  stopListening(): void {
    unsubscribe(LOOP_CHANNEL, this.#hear);
    this.#stuckAtStop ??= this.#stuck();
    this.#awaiting.clear();
  }

  /** For a thread that is ending. Records the frame that it ends in, if that has run long. */
  endLastFrame(): void {
    const [holder, frame] = [this.#holder, this.#holder?.frame];
    if (!holder || !frame || holder.clock.idleMs() !== holder.idleBefore) return;
    const spanMs = holder.identity.timeline.now() - frame.time;
    const periodMs = frame.stepMs / (frame.skipped + 1);
    if (!(periodMs > 0 && spanMs > periodMs)) return;
    this.#end({ stage: 'end', loop: holder.identity, frame, workMs: spanMs, spanMs, periodMs });
  }

  close(): void {
    this.stopListening();
    this.#gc?.stop();
    this.#os.stop();
    this.#sampler?.stop();
    this.#sampler = undefined;
  }

  readonly #hear = (message: unknown): void => {
    const event = message as LoopEvent;
    if (event.stage === 'begin') this.#begin(event);
    else if (event.stage === 'end') this.#end(event);
  };

  #watch({ loop: identity, frame }: Pick<Begin, 'loop' | 'frame'>): Watched {
    let watched = this.#watched.get(identity);
    if (watched) return watched;
    const clock = new LoopClock(identity);
    const id = ++this.#loopCount;
    const base = clock.isReal ? REAL_TIME : (this.#bases.get(clock.baseKey) ?? id);
    this.#bases.set(clock.baseKey, base);
    if (!clock.isReal) this.#notes.add(NOTES.clock);
    // It loads the addon, so it waits until the program has had its chance to say where that is.
    else if (this.#sampler) keepIdleTimeWhileProfiling();
    const loop = { id, name: identity.name, base, isGame: identity.game !== undefined };
    watched = {
      identity,
      loop,
      clock,
      frame,
      blocking: false,
      hasCallback: false,
      began: undefined,
      idleBefore: clock.idleMs(),
      lastStart: Infinity,
      ticksBefore: NaN,
      droppedBefore: identity.game?.logic.droppedTicks ?? 0,
    };
    this.#watched.set(identity, watched);
    return watched;
  }

  #begin(begin: Begin): void {
    const watched = this.#watch(begin);
    const { clock, identity } = watched;
    const holder = this.#holder;
    if (holder) {
      this.#endHold(holder, beganAt(holder), holder.clock.baseNow(), holder.clock.idleMs());
      if (this.#awaiting.size < MOST_AWAITING) this.#awaiting.add(holder);
    }
    if (clock.isReal) this.#os.beforeFrame();
    if (identity.game) watched.ticksBefore = identity.game.ticksRun;
    watched.frame = begin.frame;
    watched.blocking = begin.blocking;
    watched.hasCallback = begin.hasCallback === true;
    watched.began = clock.isDerived ? clock.baseNow() : undefined;
    watched.idleBefore = clock.idleMs();
    this.#holder = watched;
  }

  /** Once the thread has been idle, there is no telling which parts of the time were the frame's. */
  #endHold(watched: Watched, start: number, end: number, idleMs: number): void {
    const { holds } = this.tables;
    const { miss, count } = watched.frame;
    const at = holds.open(watched.loop);
    const { values } = holds;
    values[at + START] = start;
    values[at + END] = idleMs === watched.idleBefore ? end : start;
    values[at + HOLD.wokeLate] = Number(miss === 'wake');
    values[at + HOLD.count] = count;
    writeTicks(watched, values, at + holds.width);
    this.#holder = undefined;
  }

  #stuck(): Stuck[] {
    const stuck: Stuck[] = [];
    for (const some of [this.#awaiting, this.#holder ? [this.#holder] : []]) {
      for (const watched of some) {
        const { loop, clock, identity, ticksBefore, frame, hasCallback } = watched;
        const forMs = clock.baseNow() - beganAt(watched);
        if (stuck.length === MOST_STUCK || (forMs < STUCK_MS && clock.isReal)) break;
        if (!(forMs > STUCK_MS + (clock.scale * frame.stepMs) / (frame.skipped + 1))) continue;
        const { game } = identity;
        const tick = game && game.ticksRun > ticksBefore ? game.tick : undefined;
        stuck.push({ loop, count: frame.count, tick, forMs, hasCallback });
      }
    }
    return stuck;
  }

  #end(event: Extract<LoopEvent, { stage: 'end' }>): void {
    const { frame, workMs, spanMs, periodMs } = event;
    const holder = this.#holder;
    const watched = holder?.identity === event.loop ? holder : this.#watch(event);
    const { loop, clock } = watched;
    const { scale } = clock;
    const end = clock.baseNowAt(frame.time + spanMs);
    const start = end - spanMs * scale;
    const idleMs = clock.idleMs();
    const dropped = event.loop.game?.logic.droppedTicks ?? 0;
    if (holder === watched) this.#endHold(watched, start, end, idleMs);
    else this.#awaiting.delete(watched);
    const { frames } = this.tables;
    const at = frames.open(loop);
    const { values } = frames;
    values[at + START] = start;
    values[at + END] = end;
    values[at + FRAME.scale] = scale;
    values[at + FRAME.miss] = frame.miss ? MISSES.indexOf(frame.miss) : 0;
    values[at + FRAME.slot] = frame.slot;
    values[at + FRAME.count] = frame.count;
    values[at + FRAME.deadline] = frame.deadline;
    values[at + FRAME.time] = frame.time;
    values[at + FRAME.deltaMs] = frame.deltaMs;
    values[at + FRAME.latenessMs] = frame.latenessMs;
    values[at + FRAME.skipped] = frame.skipped;
    values[at + FRAME.leadMs] = frame.leadMs;
    values[at + FRAME.workMs] = workMs;
    values[at + FRAME.periodMs] = periodMs;
    values[at + FRAME.idleMs] = clock.isReal ? idleMs - watched.idleBefore : 0;
    values[at + FRAME.droppedTicks] = dropped - watched.droppedBefore;
    watched.droppedBefore = dropped;
    writeTicks(watched, values, at + frames.width);

    if (clock.isReal) {
      const ranLong = periodMs > 0 && spanMs > (frame.leadMs || periodMs);
      const needsCulprit = ranLong || frame.miss !== null;
      this.#os.afterFrame(end, needsCulprit);
      if (watched.blocking) {
        this.#notes.add(NOTES.blocking);
        this.#gc?.afterBlockingFrame(start, end, ranLong);
      } else {
        this.#gc?.afterAsyncFrame();
      }
      if (needsCulprit) {
        this.#sampler?.keep(
          Math.min(watched.lastStart, start - (frame.latenessMs || 0) * scale),
          end,
        );
      }
      this.#sampler?.afterFrame(end);
    }
    watched.lastStart = start;
    this.#afterFrame(clock.isReal && periodMs > 0 && !watched.blocking);
  }
}
