import { blankFrame, type Frame } from './frame';

/** A frame, with the period in force and the share of its interval that was spent spinning. */
export interface Sample extends Frame {
  periodMs: number;
  spinShare: number;
}

const FIELDS = 3;
const FIRST_ALLOCATION = 16;
const MAX_COUNT = 0xffff;

/**
 * The latest frames, in 30 bytes each, allocated as they come.
 *
 * A frame's slot, count, deltas and period follow from the frame before it, so they are not
 * stored. Where they do not follow (the first frame, a resume, a new rate) it is kept whole.
 */
export class FrameWindow {
  /** One more than the window, so that the frame before the oldest is still there. */
  readonly #rows: number;
  /** Per frame: time, deadline, latenessMs. */
  #times = new Float64Array(0);
  /** Per frame: skipped, behind, spinShare in 1/65535ths. */
  #counts = new Uint16Array(0);
  /** By the frame's number here, from 0. */
  readonly #irregular = new Map<number, Sample>();
  #added = 0;
  /** Of the newest frame. */
  #slot = 0;
  #count = 0;
  #periodMs = NaN;
  /** Of the frame before the oldest. */
  #oldSlot = 0;
  #oldCount = 0;
  #oldPeriodMs = NaN;

  constructor(capacity: number) {
    this.#rows = capacity + 1;
  }

  add(frame: Readonly<Frame>, periodMs: number, spinShare: number): void {
    const n = this.#added++;
    if (!this.#followsNewest(frame, periodMs, this.#offset(n + this.#rows - 1))) {
      this.#irregular.set(n, { ...frame, periodMs, spinShare });
      this.#periodMs = periodMs;
    }
    this.#slot = frame.slot;
    this.#count = frame.count;

    const at = this.#offset(n);
    if (at === this.#times.length) this.#grow();
    this.#times[at] = frame.time;
    this.#times[at + 1] = frame.deadline;
    this.#times[at + 2] = frame.latenessMs;
    this.#counts[at] = frame.skipped;
    this.#counts[at + 1] = frame.behind;
    this.#counts[at + 2] = Math.round(spinShare * MAX_COUNT);
    if (this.#added >= this.#rows) this.#retire(this.#added - this.#rows);
  }

  /** Visits the frames, oldest first, through one object that is overwritten each time. */
  forEach(visit: (sample: Readonly<Sample>) => void): void {
    const sample = Object.assign(blankFrame(), { periodMs: this.#oldPeriodMs, spinShare: 0 });
    sample.slot = this.#oldSlot;
    sample.count = this.#oldCount;
    for (let n = Math.max(0, this.#added - this.#rows + 1); n < this.#added; n++) {
      const whole = this.#irregular.get(n);
      if (whole) Object.assign(sample, whole);
      else this.#derive(sample, this.#offset(n), this.#offset(n - 1));
      visit(sample);
    }
  }

  #offset(n: number): number {
    return (n % this.#rows) * FIELDS;
  }

  /** Whether #derive would give this frame back. `before` is the newest frame's offset. */
  #followsNewest(frame: Readonly<Frame>, periodMs: number, before: number): boolean {
    return (
      periodMs === this.#periodMs &&
      frame.slot === this.#slot + 1 + frame.skipped &&
      frame.count === this.#count + 1 &&
      frame.deltaMs === frame.time - (this.#times[before] as number) &&
      frame.stepMs === frame.deadline - (this.#times[before + 1] as number) &&
      Math.max(frame.skipped, frame.behind) <= MAX_COUNT
    );
  }

  /** Turns `sample`, which holds the frame at `before`, into the one at `at`. */
  #derive(sample: Sample, at: number, before: number): void {
    sample.time = this.#times[at] as number;
    sample.deadline = this.#times[at + 1] as number;
    sample.latenessMs = this.#times[at + 2] as number;
    sample.deltaMs = sample.time - (this.#times[before] as number);
    sample.stepMs = sample.deadline - (this.#times[before + 1] as number);
    sample.skipped = this.#counts[at] as number;
    sample.behind = this.#counts[at + 1] as number;
    sample.spinShare = (this.#counts[at + 2] as number) / MAX_COUNT;
    sample.slot += 1 + sample.skipped;
    sample.count += 1;
  }

  /** Frame `n` has left the window. */
  #retire(n: number): void {
    const whole = this.#irregular.size > 0 ? this.#irregular.get(n) : undefined;
    if (whole) {
      this.#irregular.delete(n);
      this.#oldSlot = whole.slot;
      this.#oldCount = whole.count;
      this.#oldPeriodMs = whole.periodMs;
    } else {
      this.#oldSlot += 1 + (this.#counts[this.#offset(n)] as number);
      this.#oldCount += 1;
    }
  }

  #grow(): void {
    const frames = Math.max(FIRST_ALLOCATION, (2 * this.#times.length) / FIELDS + 1);
    const length = Math.min(frames, this.#rows) * FIELDS;
    const times = new Float64Array(length);
    const counts = new Uint16Array(length);
    times.set(this.#times);
    counts.set(this.#counts);
    this.#times = times;
    this.#counts = counts;
  }
}
