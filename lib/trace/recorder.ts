import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { performance } from 'node:perf_hooks';
import { threadId } from 'node:worker_threads';
import { keepIdleTimeWhileProfiling, waitsInLibuv } from '../backend/busy-time';
import type { ReleasedFrame } from '../core/frame';
import { realNow } from '../host/real-now';
import { LOOP_CHANNEL, type LoopEvent, type LoopIdentity } from '../limiter/frame-channel';
import { type Loop, MISSES, makeTables, REAL_TIME, type Tables, type ThreadInfo } from './evidence';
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
  blocking:
    'A loop blocks its thread. Only the collections that made its frames run long are recorded, each placed at the end of its frame.',
};

interface Watched {
  readonly loop: Loop;
  readonly clock: LoopClock;
  blocking: boolean;
  /** When its last frame began, in the base's time. */
  lastStart: number;
}

const { nodeTiming } = performance;
const idleMs = waitsInLibuv ? (): number => nodeTiming.idleTime : (): number => 0;

/** Listens to every loop on this thread, and fills the tables of evidence. */
export class Recorder {
  readonly tables: Tables;
  readonly #originMs = Number(process.hrtime.bigint() / 1000n) / 1000 - realNow();
  readonly #notes = new Set<string>();
  readonly #watched = new WeakMap<LoopIdentity, Watched>();
  readonly #bases = new WeakMap<object, number>();
  readonly #afterFrame: (() => void) | undefined;
  readonly #gc: GcWatch | undefined;
  readonly #os: OsWatch;
  #sampler: Sampler | undefined;
  #loopCount = 0;

  /** The loop whose frame began last, until that frame or the next one ends its hold. */
  #holder: Watched | undefined;
  #heldFrame: Readonly<ReleasedFrame> | undefined;
  #holdBegan = 0;
  #idleAtHold = 0;

  constructor(maxFrames: number, profile: boolean, afterFrame?: () => void) {
    this.tables = makeTables(maxFrames);
    this.#afterFrame = afterFrame;
    try {
      if (profile) this.#sampler = new Sampler(this.tables);
    } catch (error) {
      this.#notes.add(
        `This runtime cannot profile, so no function is named: ${(error as Error).message}`,
      );
    }
    if (canWatchGc) this.#gc = new GcWatch(this.tables.pauses);
    else this.#notes.add(NOTES.gc);
    this.#os = new OsWatch(this.tables);
    if (!this.#os.knowsCoreWaits) this.#notes.add(NOTES.cores);
    if (!waitsInLibuv) this.#notes.add(NOTES.idle);
    subscribe(LOOP_CHANNEL, this.#hear);
  }

  get thread(): ThreadInfo {
    return { pid: process.pid, threadId, originMs: this.#originMs, notes: [...this.#notes] };
  }

  /** Brings the tables up to date with what Node and V8 still hold. */
  collect(): void {
    this.#gc?.collect();
    this.#sampler?.collect();
  }

  /** Hears no more frames. The evidence about those so far goes on arriving until `close()`. */
  stopListening(): void {
    unsubscribe(LOOP_CHANNEL, this.#hear);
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

  #watch(identity: LoopIdentity): Watched {
    let watched = this.#watched.get(identity);
    if (watched) return watched;
    const clock = new LoopClock(identity);
    const id = ++this.#loopCount;
    const base = clock.isReal ? REAL_TIME : (this.#bases.get(clock.baseKey) ?? id);
    this.#bases.set(clock.baseKey, base);
    if (!clock.isReal) this.#notes.add(NOTES.clock);
    // It loads the addon, so it waits until the program has had its chance to say where that is.
    else if (this.#sampler) keepIdleTimeWhileProfiling();
    const loop = { id, name: identity.name, base };
    watched = { loop, clock, blocking: false, lastStart: Infinity };
    this.#watched.set(identity, watched);
    return watched;
  }

  #begin({ loop, frame, blocking }: Extract<LoopEvent, { stage: 'begin' }>): void {
    const watched = this.#watch(loop);
    const idle = idleMs();
    const holder = this.#holder;
    if (holder) this.#endHold(holder, this.#holdBegan, holder.clock.baseNow(), idle);
    watched.blocking = blocking;
    this.#holder = watched;
    this.#heldFrame = frame;
    this.#holdBegan = watched.clock.baseNow();
    this.#idleAtHold = idle;
  }

  /** Once the thread has been idle, there is no telling which parts of the time were the frame's. */
  #endHold({ loop }: Watched, start: number, end: number, idle: number): void {
    const wokeLate = Number(this.#heldFrame?.miss === 'wake');
    this.tables.holds.add(loop, [start, idle === this.#idleAtHold ? end : start, wokeLate]);
    this.#holder = undefined;
  }

  #end(event: Extract<LoopEvent, { stage: 'end' }>): void {
    const { frame, workMs, spanMs, periodMs } = event;
    const watched = this.#watch(event.loop);
    const { loop, clock } = watched;
    const { scale } = clock;
    const end = clock.baseNowAt(frame.time + spanMs);
    const start = end - spanMs * scale;
    if (this.#holder === watched) this.#endHold(watched, start, end, idleMs());
    // In the order of the columns in FRAME.
    this.tables.frames.add(loop, [
      start,
      end,
      scale,
      MISSES.indexOf(frame.miss),
      frame.slot,
      frame.count,
      frame.deadline,
      frame.time,
      frame.deltaMs,
      frame.latenessMs,
      frame.skipped,
      frame.leadMs,
      workMs,
    ]);

    if (clock.isReal) {
      this.#os.afterFrame(end, frame.miss !== null);
      if (watched.blocking) {
        this.#notes.add(NOTES.blocking);
        const ranLong = periodMs > 0 && spanMs > (frame.leadMs || periodMs);
        this.#gc?.afterBlockingFrame(start, end, ranLong);
      } else {
        this.#gc?.afterAsyncFrame();
      }
      if (frame.miss) {
        this.#sampler?.keep(Math.min(watched.lastStart, start - frame.latenessMs * scale), end);
      }
      this.#sampler?.afterFrame(end);
    }
    watched.lastStart = start;
    this.#afterFrame?.();
  }
}
