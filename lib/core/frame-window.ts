import { blankFrame, type Frame } from './frame';

/** A frame, with the period in force and the share of its interval spent spinning. */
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
  readonly #capacity: number;
  /** Per frame: time, deadline, latenessMs. */
  #times = new Float64Array(0);
  /** Per frame: skipped, behind, spinShare in 1/65535ths. */
  #counts = new Uint16Array(0);
  readonly #irregular = new Map<number, Sample>();
  #added = 0;
  readonly #newest = blankSample();
  readonly #beforeOldest = blankSample();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  add(frame: Readonly<Frame>, periodMs: number, spinShare: number): void {
    const position = this.#added % this.#capacity;
    if (this.#added++ >= this.#capacity) {
      this.#advance(this.#beforeOldest, position);
      if (this.#irregular.size > 0) this.#irregular.delete(position);
    }
    const at = position * FIELDS;
    if (at === this.#times.length) this.#grow();
    this.#times[at] = frame.time;
    this.#times[at + 1] = frame.deadline;
    this.#times[at + 2] = frame.latenessMs;
    this.#counts[at] = frame.skipped;
    this.#counts[at + 1] = frame.behind;
    this.#counts[at + 2] = Math.round(spinShare * MAX_COUNT);

    const derived = this.#advance(this.#newest, position);
    if (derived.periodMs === periodMs && agrees(derived, frame)) return;
    const whole = { ...frame, periodMs, spinShare };
    this.#irregular.set(position, whole);
    Object.assign(derived, whole);
  }

  /** Visits the frames, oldest first, through one object that is overwritten each time. */
  forEach(visit: (sample: Readonly<Sample>) => void): void {
    const cursor = { ...this.#beforeOldest };
    for (let n = Math.max(0, this.#added - this.#capacity); n < this.#added; n++) {
      visit(this.#advance(cursor, n % this.#capacity));
    }
  }

  /** Turns `cursor`, which holds the frame before `position`, into the frame at `position`. */
  #advance(cursor: Sample, position: number): Sample {
    const whole = this.#irregular.size > 0 && this.#irregular.get(position);
    if (whole) return Object.assign(cursor, whole);
    const at = position * FIELDS;
    const time = this.#times[at] as number;
    const deadline = this.#times[at + 1] as number;
    cursor.deltaMs = time - cursor.time;
    cursor.stepMs = deadline - cursor.deadline;
    cursor.time = time;
    cursor.deadline = deadline;
    cursor.latenessMs = this.#times[at + 2] as number;
    cursor.skipped = this.#counts[at] as number;
    cursor.behind = this.#counts[at + 1] as number;
    cursor.spinShare = (this.#counts[at + 2] as number) / MAX_COUNT;
    cursor.slot += 1 + cursor.skipped;
    cursor.count += 1;
    return cursor;
  }

  #grow(): void {
    const frames = Math.max(FIRST_ALLOCATION, (2 * this.#times.length) / FIELDS);
    const length = Math.min(frames, this.#capacity) * FIELDS;
    const times = new Float64Array(length);
    const counts = new Uint16Array(length);
    times.set(this.#times);
    counts.set(this.#counts);
    this.#times = times;
    this.#counts = counts;
  }
}

function blankSample(): Sample {
  return { ...blankFrame(), periodMs: 0, spinShare: 0 };
}

function agrees(derived: Frame, frame: Frame): boolean {
  return (
    derived.slot === frame.slot &&
    derived.count === frame.count &&
    derived.deltaMs === frame.deltaMs &&
    derived.stepMs === frame.stepMs &&
    derived.skipped === frame.skipped &&
    derived.behind === frame.behind
  );
}
