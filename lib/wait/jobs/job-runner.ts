// Jobs run in slices, one in each pass of the event loop. A slice goes through the jobs, starting
// with the one that has had the least time, and runs those whose steps fit into what is left of the
// gap. If none fits, the jobs wait for the next frame, after which the gap is at its longest.

import { host } from '../../platform/host';
import { DeadlineHeap, type HeapEntry } from '../deadline-heap';
import type { Gaps } from '../timeline';
import type { Job } from './job';

/** The length of a slice. The event loop gets a turn after each. */
const SLICE_MS = 1;
/** A step that fits no gap is run after a frame, if it would otherwise wait for longer than this. */
const PATIENCE_MS = 80;
/** A job's first step, whose cost is unknown, may begin within this first share of a gap. */
const FIRST_STEP_SHARE = 0.25;
/** A job that has had less time than the others goes first, but makes up for no more than this. */
const MOST_OWED_MS = 100;
/**
 * A slice ends once this many jobs have not fitted, so that it stays cheap among thousands of jobs.
 */
const MOST_MISFITS = 8;
/** While the jobs wait for a frame, they look again this often, in case its loop has stopped. */
const LOOK_AGAIN_MS = 50;

/** A job's place in the line. */
interface Place extends HeapEntry {
  readonly job: Job;
  /** The time that the job has had. A new job starts level with the one that has had the most. */
  usedMs: number;
  /**
   * From this time on, its next step runs after a frame even if it does not fit. It is Infinity
   * while its steps fit, and -Infinity before the first.
   */
  forceAt: number;
}

/** Shares the gaps between one thread's waits among its jobs. */
export class JobRunner {
  readonly #gaps: Gaps;
  readonly #places = new Map<Job, Place>();
  /** The jobs, ranked by the time that each has had. */
  readonly #line = new DeadlineHeap<Place>();
  #mostUsedMs = 0;
  #hasSliceComing = false;
  /** Whether a frame has run since the last slice, so that the next slice begins a gap. */
  #isAfterFrame = false;
  /** When the last slice that followed a frame began. */
  #gapBegan = NaN;
  #cancelLook: (() => void) | undefined;

  constructor(gaps: Gaps) {
    this.#gaps = gaps;
  }

  add(job: Job): void {
    const place = { job, ticket: 0, usedMs: this.#mostUsedMs, forceAt: -Infinity };
    this.#places.set(job, place);
    this.#line.add(place, place.usedMs);
    this.#gaps.onNextGap(this.#onGap);
    this.#askForSlice();
  }

  remove(job: Job): void {
    const place = this.#places.get(job) as Place;
    this.#places.delete(job);
    if (place.ticket !== 0) this.#line.remove(place);
    if (this.#places.size > 0) return;
    this.#gaps.onNextGap(undefined);
    this.#stopLooking();
  }

  readonly #onGap = (): void => {
    this.#isAfterFrame = true;
    this.#askForSlice();
  };

  #askForSlice(): void {
    this.#stopLooking();
    if (this.#hasSliceComing) return;
    this.#hasSliceComing = true;
    void host.nextTurn().then(() => this.#runSlice());
  }

  #runSlice(): void {
    const isAfterFrame = this.#isAfterFrame;
    this.#isAfterFrame = false;
    const gaps = this.#gaps;
    const line = this.#line;
    const began = gaps.now();
    if (isAfterFrame) this.#gapBegan = began;
    const misfits: Place[] = [];
    let now = began;
    let runs = 0;
    // Each job runs once at most, since on a virtual clock a slice may take no time.
    for (let left = line.size; left > 0 && line.first; left--) {
      if (now - began >= SLICE_MS || misfits.length === MOST_MISFITS) break;
      const place = line.first;
      line.remove(place);
      // One step at a time would take hours over a job of short steps. Where the next frame is late
      // already, a job that has waited its turn gets the whole slice.
      const ignoresGap = Number.isFinite(place.forceAt) && gaps.freeUntil() <= now;
      if (this.#mayStep(place, now, isAfterFrame)) {
        now = this.#run(place, now, began + SLICE_MS, ignoresGap);
        runs += 1;
      } else {
        misfits.push(place);
      }
    }
    for (const place of misfits) if (!place.job.isOver) line.add(place, place.usedMs);

    this.#hasSliceComing = false;
    const goesOn = line.size > 0 && runs > 0;
    gaps.afterSteps(began, now, goesOn && now > began);
    if (goesOn) this.#askForSlice();
    else if (line.size > 0) this.#waitForFrame(now);
  }

  #mayStep(place: Place, now: number, isAfterFrame: boolean): boolean {
    const { cost } = place.job;
    const freeUntil = this.#gaps.freeUntil();
    // No moment has more room than the start of a gap, so there a step need only usually fit.
    if (now + (isAfterFrame ? cost.usualMs : cost.safeMs) <= freeUntil) {
      place.forceAt = Infinity;
      return true;
    }
    const isEarlyInGap = now - this.#gapBegan < FIRST_STEP_SHARE * (freeUntil - this.#gapBegan);
    if (!isAfterFrame && !(isEarlyInGap && place.forceAt === -Infinity)) return false;
    place.forceAt = Math.min(place.forceAt, now + PATIENCE_MS);
    // Let it wait for the next frame, unless that would come after `forceAt`.
    if (Math.max(now, freeUntil) < place.forceAt) return false;
    place.forceAt = now + PATIENCE_MS;
    return true;
  }

  #run(place: Place, now: number, sliceEnds: number, ignoresGap: boolean): number {
    const ended = place.job.run(this.#gaps, sliceEnds, ignoresGap);
    place.usedMs = Math.max(place.usedMs, this.#mostUsedMs - MOST_OWED_MS) + (ended - now);
    this.#mostUsedMs = Math.max(this.#mostUsedMs, place.usedMs);
    if (!place.job.isOver) this.#line.add(place, place.usedMs);
    return ended;
  }

  /**
   * Waits for `#onGap`, with a timeout in case no frame comes. The timeout also keeps the process
   * alive, since the loops may all be unreferenced.
   */
  #waitForFrame(since: number): void {
    this.#cancelLook = host.setTimeout(() => {
      // On a virtual clock that nobody is running, the frame would never come.
      const standsStill = this.#gaps.now() === since;
      if (standsStill && this.#line.first) this.#line.first.forceAt = -Infinity;
      if (standsStill) this.#onGap();
      else this.#askForSlice();
    }, LOOK_AGAIN_MS);
  }

  #stopLooking(): void {
    this.#cancelLook?.();
    this.#cancelLook = undefined;
  }
}
