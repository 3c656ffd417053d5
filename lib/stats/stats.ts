import { type Summary, summarizeInPlace } from './summary';

/** Totals since the last reset. */
export interface Counts {
  /** How many frames were delivered. */
  frames: number;
  /** How many slots were dropped. */
  skipped: number;
  /**
   * The late frames, by cause. `overrun`: the loop's own work ran long. `blocked`: the thread was
   * busy with other code. `wake`: the OS woke the thread late.
   */
  misses: { overrun: number; blocked: number; wake: number };
}

/**
 * A loop's statistics, as plain JSON. The counts are totals, and all else covers only the window of
 * the latest frames. A figure is null if no frame there gives it a meaning.
 */
export interface Stats extends Counts {
  /** The mean frame rate. */
  fps: number | null;
  /** The "1% low": the frame rate that the 99th percentile of the frame time amounts to. */
  low1Fps: number | null;
  /** The "0.1% low": the same for the 99.9th percentile. */
  lowPoint1Fps: number | null;
  /** The share of the window's time spent spinning. */
  spinShare: number | null;
  /** How far each frame time was from the period, in either direction. */
  jitterMs: Summary | null;
  /** How late the frames began. */
  latenessMs: Summary | null;
  /** The time from the start of one frame to the start of the next. */
  frameTimeMs: Summary | null;
  /** How long the frames' own work took. */
  workMs: Summary | null;
}

/** A window of up to this many frames, such as the default one, is summarized with no allocation. */
const SHARED_ROWS = 4097;
let shared: Float64Array | undefined;

/** Gathers up to `size` frames, and turns them into statistics. */
export class StatsColumns {
  readonly #size: number;
  readonly #cells: Float64Array;
  // The four columns lie one after another in `#cells`. These are the next free index of each.
  #frameTimes = 0;
  #jitters: number;
  #latenesses: number;
  #works: number;
  #spunMs = 0;
  #spanMs = 0;

  constructor(size: number) {
    this.#size = size;
    shared ??= new Float64Array(4 * SHARED_ROWS);
    this.#cells = size <= SHARED_ROWS ? shared : new Float64Array(4 * size);
    this.#jitters = size;
    this.#latenesses = 2 * size;
    this.#works = 3 * size;
  }

  /** The figures are those of a `FrameRecord`. One that a frame does not have is NaN. */
  add(deltaMs: number, plannedMs: number, latenessMs: number, workMs: number, spunMs: number) {
    const cells = this.#cells;
    if (plannedMs > 0 && !Number.isNaN(latenessMs)) cells[this.#latenesses++] = latenessMs;
    if (!Number.isNaN(workMs)) cells[this.#works++] = workMs;
    if (Number.isNaN(deltaMs)) return;
    cells[this.#frameTimes++] = deltaMs;
    if (plannedMs > 0 && plannedMs < Infinity)
      cells[this.#jitters++] = Math.abs(deltaMs - plannedMs);
    this.#spunMs += spunMs;
    this.#spanMs += deltaMs;
  }

  summarize(counts: Counts): Stats {
    const cells = this.#cells;
    const size = this.#size;
    const frameTimeMs = summarizeInPlace(cells.subarray(0, this.#frameTimes));
    return {
      ...counts,
      fps: toFps(frameTimeMs?.mean),
      low1Fps: toFps(frameTimeMs?.p99),
      lowPoint1Fps: toFps(frameTimeMs?.p999),
      spinShare: this.#spanMs > 0 ? this.#spunMs / this.#spanMs : null,
      jitterMs: summarizeInPlace(cells.subarray(size, this.#jitters)),
      latenessMs: summarizeInPlace(cells.subarray(2 * size, this.#latenesses)),
      frameTimeMs,
      workMs: summarizeInPlace(cells.subarray(3 * size, this.#works)),
    };
  }
}

function toFps(frameTimeMs: number | undefined): number | null {
  return frameTimeMs ? 1000 / frameTimeMs : null;
}
