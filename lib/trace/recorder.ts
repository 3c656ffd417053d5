import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { isMainThread, threadId } from 'node:worker_threads';
import { LOOP_CHANNEL, type LoopEvent, type LoopIdentity } from '../loops/frame-channel';
import { keepIdleTimeWhileProfiling, waitsInLibuv } from '../platform/node/busy-time';
import { realNow } from '../platform/node/real-now';
import type { Stuck, Tables, ThreadInfo } from './evidence';
import { END, FRAME, hrtimeMs, MISSES, START, STINT, STUCK_MS } from './evidence';
import { canWatchGc, GcWatch } from './watch/gc-watch';
import { OsWatch } from './watch/os-watch';
import { Sampler } from './watch/sampler';
import { WatchedLoop } from './watch/watched-loop';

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

/** A program can abandon loops in mid-frame, so we limit how many we follow and report. */
const MOST_AWAITING = 10_000;
const MOST_STUCK = 20;

type At<Stage> = Extract<LoopEvent, { stage: Stage }>;
/** `leavesGap` is false for a loop that blocks the thread, or that never waits in real time. */
type AfterFrame = (leavesGap: boolean) => void;

/** Listens to every loop on this thread, and fills the tables of evidence. */
export class Recorder {
  readonly #originMs = hrtimeMs() - realNow();
  readonly #notes = new Set<string>();
  readonly #watched = new WeakMap<LoopIdentity, WatchedLoop>();
  readonly #bases = new WeakMap<object, number>();
  readonly #gc: GcWatch | undefined;
  readonly #os: OsWatch;
  #sampler: Sampler | undefined;
  #loopCount = 0;

  /** The loop whose stint is open. It closes when that frame ends, or another frame begins. */
  #running: WatchedLoop | undefined;
  /** The loops whose frame was still under way when another began, oldest first. */
  readonly #awaiting = new Set<WatchedLoop>();
  #stuckAtStop: Stuck[] | undefined;

  constructor(
    readonly tables: Tables,
    profile: boolean,
    private readonly afterFrame: AfterFrame,
  ) {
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

  /** Stops recording frames. Their collections and samples still arrive until `close()`. */
  stopListening(): void {
    unsubscribe(LOOP_CHANNEL, this.#hear);
    this.#stuckAtStop ??= this.#stuck();
    this.#awaiting.clear();
  }

  /** For a thread that is exiting. `ranOutOfWork` says that no `await` could have ended any more. */
  endThread(ranOutOfWork: boolean): void {
    const running = this.#running;
    if (ranOutOfWork) this.#stuckAtStop ??= this.#stuck(true);
    // A crash or `process.exit()` cuts a frame short. It is recorded if it had already run long.
    const wasAwaiting = ranOutOfWork && running?.hasCallback;
    if (running && !wasAwaiting && running.idleMs() === running.idleBefore) {
      const { identity: loop, frame, periodMs } = running;
      const spanMs = loop.timeline.now() - frame.time;
      const ranLong = periodMs > 0 && spanMs > periodMs;
      if (ranLong) this.#end({ stage: 'end', loop, frame, workMs: spanMs, spanMs, periodMs });
    }
    this.close();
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

  #watch({ loop: identity, frame }: At<'begin' | 'end'>): WatchedLoop {
    let watched = this.#watched.get(identity);
    if (watched) return watched;
    watched = new WatchedLoop(identity, frame, ++this.#loopCount, this.#bases);
    this.#watched.set(identity, watched);
    if (!watched.isReal) this.#notes.add(NOTES.clock);
    // This loads the addon, so it is put off until the program has had time to say where that is.
    else if (this.#sampler) keepIdleTimeWhileProfiling();
    return watched;
  }

  #begin(event: At<'begin'>): void {
    const watched = this.#watch(event);
    const running = this.#running;
    if (running) {
      this.#endStint(running, running.began, running.base.now(), running.idleMs());
      if (this.#awaiting.size < MOST_AWAITING) this.#awaiting.add(running);
    }
    if (watched.isReal) this.#os.beforeFrame();
    watched.begin(event);
    this.#running = watched;
  }

  /** If the thread went idle meanwhile, we cannot tell when the frame ran, so its stint is empty. */
  #endStint(watched: WatchedLoop, start: number, end: number, idleMs: number): void {
    const { stints } = this.tables;
    const { miss, count } = watched.frame;
    const at = stints.open(watched.loop);
    const { values } = stints;
    values[at + START] = start;
    values[at + END] = idleMs === watched.idleBefore ? end : start;
    values[at + STINT.wokeLate] = Number(miss === 'wake');
    values[at + STINT.count] = count;
    watched.writeTicks(values, at + stints.width);
    this.#running = undefined;
  }

  #stuck(ranOutOfWork = false): Stuck[] {
    const found: Stuck[] = [];
    for (const some of [this.#awaiting, this.#running ? [this.#running] : []]) {
      for (const watched of some) {
        const stuck = watched.asStuck();
        // The oldest frame comes first, so once one is too recent, the rest are too.
        const isRecent = !ranOutOfWork && watched.isReal && stuck.forMs < STUCK_MS;
        if (isRecent || found.length === MOST_STUCK) break;
        if (ranOutOfWork && stuck.hasCallback) found.push({ ...stuck, isAbandoned: true });
        else if (stuck.forMs > STUCK_MS + watched.scale * watched.periodMs) found.push(stuck);
      }
    }
    return found;
  }

  #end(event: At<'end'>): void {
    const { frame, workMs, spanMs, periodMs } = event;
    const running = this.#running;
    const watched = running?.identity === event.loop ? running : this.#watch(event);
    const { loop, scale, isReal, lastStart } = watched;
    const end = watched.isDerived ? watched.base.now() : frame.time + spanMs;
    const start = end - spanMs * scale;
    const idleMs = watched.idleMs();
    if (running === watched) this.#endStint(watched, start, end, idleMs);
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
    values[at + FRAME.idleMs] = isReal ? idleMs - watched.idleBefore : 0;
    values[at + FRAME.droppedTicks] = watched.end(start);
    watched.writeTicks(values, at + frames.width);

    if (isReal) {
      const ranLong = periodMs > 0 && spanMs > (frame.leadMs || periodMs);
      const needsCulprit = ranLong || frame.miss !== null;
      this.#os.afterFrame(end, needsCulprit);
      if (watched.blocking) {
        this.#notes.add(NOTES.blocking);
        this.#gc?.afterBlockingFrame(start, end, ranLong);
      } else {
        this.#gc?.afterAsyncFrame();
      }
      const dueAt = start - (frame.latenessMs || 0) * scale;
      if (needsCulprit) this.#sampler?.keep(Math.min(lastStart, dueAt), end);
      this.#sampler?.afterFrame(end);
    }
    this.afterFrame(isReal && periodMs > 0 && !watched.blocking);
  }
}
