// The record of a loop's latest frames, from which `stats()` and `history()` are made.
//
// A process may have thousands of loops, so a frame is packed into a row of 45 bytes. The rows form
// a ring, which is cut into pages, and a page is allocated when its first row is written. A row
// leaves out what can be worked out from the row before it, and keeps small numbers in 16 bits. For
// the rare frame that does not fit that scheme, its page gets extra columns of doubles, called
// *wide* columns.

import { checkInteger } from '../base/check';
import { copyFrame, type FrameRecord, type MissCause, type RecordedFrame } from '../schedule/frame';
import { type Counts, type Stats, StatsColumns } from './stats';

export const DEFAULT_WINDOW = 4096;

/** Says how many frames a log may keep at present. A log asks each time that its ring is full. */
export interface WindowSource {
  frames(): number;
}

// The byte offsets of the cells in a row. The first four are doubles, the work is a float, and the
// next four have 16 bits.
const TIME = 0;
const DEADLINE = 8;
const LATENESS = 16;
const PLANNED = 24;
const WORK = 32;
const SPIN_SHARE = 36;
const SKIPPED = 38;
const BEHIND = 40;
const LEAD_US = 42;
/**
 * One byte. Its top two bits hold the cause of a miss, and bit n of the others says that the row
 * has a value in wide column n.
 */
const FLAGS = 44;
const ROW_BYTES = 45;
const MAX_CELL = 0xffff;
const WHOLE_SHARE = MAX_CELL - 1;
/**
 * Stored in place of the spin's share for a frame in slot 0. That frame opens the grid, so no
 * interval ends at it.
 */
const NO_INTERVAL = MAX_CELL;

/**
 * The wide columns. Each of these values nearly always follows from the row before, or fits a small
 * cell. A page has a column only while one of its frames needs it, as the first frame after a pause
 * does.
 */
const WIDE = { deltaMs: 0, stepMs: 1, pausedSlots: 2, skipped: 3, behind: 4, leadMs: 5 } as const;
const MISSES = [null, 'overrun', 'blocked', 'wake'] as const;
const MISS_SHIFT = 6;
const WIDE_BITS = 0b111111;
const PAGE_ROWS = 128;
let logsMade = 0;

export function checkWindow(name: string, value: unknown = DEFAULT_WINDOW): number {
  return checkInteger(name, value, 1, 10_000_000);
}

class Page {
  /** Only the page assigns it. */
  rows: DataView;
  private wide: Float64Array[] | undefined;
  private wideRows = 0;

  constructor(rows: number) {
    this.rows = new DataView(new ArrayBuffer(rows * ROW_BYTES));
  }

  /** Makes room for `rows` rows, and keeps those that it has. */
  enlarge(rows: number): void {
    const bytes = new Uint8Array(rows * ROW_BYTES);
    bytes.set(new Uint8Array(this.rows.buffer));
    this.rows = new DataView(bytes.buffer);
    this.wide = this.wide?.map((values) => {
      const longer = new Float64Array(rows);
      longer.set(values);
      return longer;
    });
  }

  /** Call it before a row is overwritten. It frees the wide columns once no row needs them. */
  releaseWide(row: number): void {
    const wasWide = this.rows.getUint8(row * ROW_BYTES + FLAGS) & WIDE_BITS;
    if (wasWide && --this.wideRows === 0) this.wide = undefined;
  }

  /** Call it once for each row that is given a wide value. */
  retainWide(): void {
    this.wideRows += 1;
  }

  /** Stores a wide value, and returns the bit to set in the row's flags. */
  setWide(column: number, row: number, value: number): number {
    this.wide ??= [];
    this.wide[column] ??= new Float64Array(this.rows.byteLength / ROW_BYTES);
    this.wide[column][row] = value;
    return 1 << column;
  }

  getWide(column: number, row: number, otherwise: number): number {
    const values = this.wide?.[column];
    const has = values && this.rows.getUint8(row * ROW_BYTES + FLAGS) & (1 << column);
    return has ? (values[row] as number) : otherwise;
  }
}

/**
 * Counts all frames, and keeps the latest ones. A frame is added only when it is over, so the
 * methods that read the log also take the frame that is still `running`, if there is one.
 */
export class FrameLog {
  // What every frame touches comes first, so that it shares a line of the CPU's cache.
  /** The newest frame's page, and its place in the ring. */
  private rows: DataView | undefined;
  private place: number;
  /** One more than the window, so that the frame before the oldest is still there. */
  private ringRows: number;
  private frames = 0;
  private slot = 0;
  private count = 0;
  private time = NaN;
  private deadline = NaN;
  private skipped = 0;
  private overrun = 0;
  private blocked = 0;
  private wake = 0;

  readonly #pages: Page[] = [];
  readonly #source: WindowSource | undefined;
  /** The frames that had already left the window when it last grew. */
  #forgotten = 0;

  /** With a `source`, the window can grow beyond `capacity`. */
  constructor(capacity: number, source?: WindowSource) {
    this.#source = source;
    this.ringRows = capacity + 1;
    // Each log begins at a different row. Otherwise loops that began together would all allocate
    // their next page in the same frame.
    this.place = (logsMade++ % Math.min(PAGE_ROWS, capacity)) - 1;
  }

  get capacity(): number {
    return this.ringRows - 1;
  }

  add(frame: Readonly<FrameRecord>): void {
    const { slot, time, deadline, deltaMs, spunMs, leadMs, skipped, behind } = frame;
    const place = this.place + 1 === this.ringRows ? this.#wrapOrGrow() : this.place + 1;
    const row = place % PAGE_ROWS;
    const rows = row > 0 && this.rows ? this.rows : this.#turnPage(place - row);
    const at = row * ROW_BYTES;
    const leadUs = leadMs === 0 ? 0 : Math.round(leadMs * 1000) & MAX_CELL;
    const isNarrow =
      slot === this.slot + 1 + skipped &&
      deltaMs === time - this.time &&
      frame.stepMs === deadline - this.deadline &&
      leadMs === leadUs / 1000 &&
      skipped + behind <= MAX_CELL &&
      (this.frames < this.ringRows || (rows.getUint8(at + FLAGS) & WIDE_BITS) === 0);
    let flags = isNarrow ? 0 : this.#widen(frame, place, leadUs);
    if (frame.miss) flags |= this.#countMiss(frame.miss) << MISS_SHIFT;
    const share = spunMs > 0 ? Math.round(Math.min(1, spunMs / deltaMs) * WHOLE_SHARE) : 0;

    rows.setFloat64(at + TIME, time, true);
    rows.setFloat64(at + DEADLINE, deadline, true);
    rows.setFloat64(at + LATENESS, frame.latenessMs, true);
    rows.setFloat64(at + PLANNED, frame.plannedMs, true);
    rows.setFloat32(at + WORK, frame.workMs, true);
    rows.setUint16(at + SPIN_SHARE, slot === 0 ? NO_INTERVAL : share, true);
    rows.setUint16(at + SKIPPED, skipped, true);
    rows.setUint16(at + BEHIND, behind, true);
    rows.setUint16(at + LEAD_US, leadUs, true);
    rows.setUint8(at + FLAGS, flags);

    this.frames += 1;
    this.skipped += skipped;
    this.place = place;
    this.slot = slot;
    this.count = frame.count;
    this.time = time;
    this.deadline = deadline;
  }

  /** Reads the memory that the next `add` will need, to bring it into the cache. */
  touch(): number {
    const at = (((this.place + 1) % this.ringRows) % PAGE_ROWS) * ROW_BYTES;
    return this.time + this.wake + (at > 0 && this.rows ? this.rows.getUint8(at + FLAGS) : 0);
  }

  counts(running?: Readonly<FrameRecord>): Counts {
    const { frames, skipped, overrun, blocked, wake } = this;
    const counts = { frames, skipped, misses: { overrun, blocked, wake } };
    if (!running) return counts;
    counts.frames += 1;
    counts.skipped += running.skipped;
    if (running.miss) counts.misses[running.miss] += 1;
    return counts;
  }

  /** Oldest first. */
  history(running?: Readonly<FrameRecord>): RecordedFrame[] {
    const frames: RecordedFrame[] = running ? [copyFrame(running)] : [];
    const size = this.#sizeBeside(running);
    let slot = this.slot;
    for (let age = 0; age < size; age++) {
      const [page, row] = this.#find(age);
      const [before, rowBefore] = this.#find(age + 1);
      const double = (cell: number): number => page.rows.getFloat64(row * ROW_BYTES + cell, true);
      const small = (cell: number): number => page.rows.getUint16(row * ROW_BYTES + cell, true);
      const change = (cell: number): number =>
        double(cell) - before.rows.getFloat64(rowBefore * ROW_BYTES + cell, true);
      const frame: RecordedFrame = {
        slot,
        count: this.count - age,
        deadline: double(DEADLINE),
        time: double(TIME),
        deltaMs: page.getWide(WIDE.deltaMs, row, change(TIME)),
        stepMs: page.getWide(WIDE.stepMs, row, change(DEADLINE)),
        latenessMs: double(LATENESS),
        skipped: page.getWide(WIDE.skipped, row, small(SKIPPED)),
        behind: page.getWide(WIDE.behind, row, small(BEHIND)),
        miss: MISSES[page.rows.getUint8(row * ROW_BYTES + FLAGS) >> MISS_SHIFT] ?? null,
        leadMs: page.getWide(WIDE.leadMs, row, small(LEAD_US) / 1000),
      };
      const workMs = page.rows.getFloat32(row * ROW_BYTES + WORK, true);
      if (!Number.isNaN(workMs)) frame.workMs = workMs;
      frames.push(frame);
      slot -= 1 + frame.skipped + page.getWide(WIDE.pausedSlots, row, 0);
    }
    return frames.reverse();
  }

  stats(running?: Readonly<FrameRecord>): Stats {
    const size = this.#sizeBeside(running);
    const columns = new StatsColumns(size + 1);
    let lastTime = NaN;
    let place = (this.place + this.ringRows - size) % this.ringRows;
    // The first pass is over the frame before the oldest, for its time alone.
    for (let age = size; age >= 0; age--, place = place + 1 === this.ringRows ? 0 : place + 1) {
      const page = this.#pages[(place / PAGE_ROWS) | 0];
      if (!page) continue;
      const { rows } = page;
      const row = place % PAGE_ROWS;
      const at = row * ROW_BYTES;
      const time = rows.getFloat64(at + TIME, true);
      const deltaMs = page.getWide(WIDE.deltaMs, row, time - lastTime);
      lastTime = time;
      if (age === size) continue;
      const share = rows.getUint16(at + SPIN_SHARE, true);
      columns.add(
        share === NO_INTERVAL ? NaN : deltaMs,
        rows.getFloat64(at + PLANNED, true),
        rows.getFloat64(at + LATENESS, true),
        rows.getFloat32(at + WORK, true),
        (share / WHOLE_SHARE) * deltaMs,
      );
    }
    if (running) {
      const { slot, deltaMs, plannedMs, latenessMs, spunMs } = running;
      columns.add(slot ? deltaMs : NaN, plannedMs, latenessMs, NaN, Math.min(spunMs, deltaMs));
    }
    return columns.summarize(this.counts(running));
  }

  /** How many stored frames are in the window. A running frame takes up one of its places. */
  #sizeBeside(running: object | undefined): number {
    return Math.min(this.frames - this.#forgotten, this.capacity - (running ? 1 : 0));
  }

  /** Counts a miss, and returns the index of its cause in MISSES. */
  #countMiss(miss: MissCause): number {
    if (miss === 'overrun') this.overrun += 1;
    else if (miss === 'blocked') this.blocked += 1;
    else this.wake += 1;
    return MISSES.indexOf(miss);
  }

  /** Writes a row's wide columns over those that it had, and returns their flags. */
  #widen(frame: Readonly<FrameRecord>, place: number, leadUs: number): number {
    const { deltaMs, stepMs, skipped, behind, leadMs } = frame;
    const page = this.#pages[Math.floor(place / PAGE_ROWS)] as Page;
    const row = place % PAGE_ROWS;
    page.releaseWide(row);
    const pausedSlots = frame.slot - this.slot - 1 - skipped;
    let wide = 0;
    if (deltaMs !== frame.time - this.time) wide |= page.setWide(WIDE.deltaMs, row, deltaMs);
    if (stepMs !== frame.deadline - this.deadline) wide |= page.setWide(WIDE.stepMs, row, stepMs);
    if (pausedSlots && this.frames > 0) wide |= page.setWide(WIDE.pausedSlots, row, pausedSlots);
    if (skipped > MAX_CELL) wide |= page.setWide(WIDE.skipped, row, skipped);
    if (behind > MAX_CELL) wide |= page.setWide(WIDE.behind, row, behind);
    if (leadMs !== leadUs / 1000) wide |= page.setWide(WIDE.leadMs, row, leadMs);
    if (wide) page.retainWide();
    return wide;
  }

  /**
   * Called when the ring's last row has been written. Returns the next place: 0 to wrap around, or
   * a new row if the window may grow. Only at this moment are the rows in order, so that more can
   * be appended.
   */
  #wrapOrGrow(): number {
    const capacity = this.#source?.frames() ?? 0;
    if (capacity <= this.capacity) return 0;
    this.#forgotten = this.frames - this.#sizeBeside(undefined);
    this.ringRows = capacity + 1;
    const lastPage = Math.floor(this.place / PAGE_ROWS);
    this.#pages[lastPage]?.enlarge(Math.min(PAGE_ROWS, this.ringRows - lastPage * PAGE_ROWS));
    this.rows = undefined;
    return this.place + 1;
  }

  #turnPage(place: number): DataView {
    this.#pages[place / PAGE_ROWS] ??= new Page(Math.min(PAGE_ROWS, this.ringRows - place));
    this.rows = (this.#pages[place / PAGE_ROWS] as Page).rows;
    return this.rows;
  }

  /**
   * Finds the frame that is `age` frames older than the newest. The very first frame has none
   * before it, but its steps are stored in wide columns, so any row will do in that case.
   */
  #find(age: number): [page: Page, row: number] {
    const place = (this.place + this.ringRows - age) % this.ringRows;
    const page = this.#pages[Math.floor(place / PAGE_ROWS)];
    return page ? [page, place % PAGE_ROWS] : [this.#pages[0] as Page, 0];
  }
}
