import type { ExactRate } from './rate';

/** Evenly spaced instants. Each is computed from its slot number, so no error builds up. */
export class Grid {
  constructor(
    public rate: ExactRate,
    public anchor: number,
    public anchorSlot = 0,
  ) {}

  /** Moves the grid so that `anchorSlot` is due at `anchor`. */
  lay(anchor: number, anchorSlot: number, rate = this.rate): void {
    this.anchor = anchor;
    this.anchorSlot = anchorSlot;
    this.rate = rate;
  }

  deadline(slot: number): number {
    return this.anchor + ((slot - this.anchorSlot) * this.rate.spanMs) / this.rate.frames;
  }

  /** The latest slot that is due at `time`. The rate must be finite. */
  slotAt(time: number): number {
    const slot = this.anchorSlot + Math.floor((time - this.anchor) / this.rate.periodMs);
    // Rounding makes the division off by one for a few percent of exact deadlines, so check it
    // against `deadline()`.
    if (this.deadline(slot) > time) return slot - 1;
    return this.deadline(slot + 1) <= time ? slot + 1 : slot;
  }
}
