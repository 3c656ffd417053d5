import type { Frame, MissCause, RecordedFrame } from './frame';

// A row, by byte offset. The first four cells are doubles, and the work is a float.
const TIME = 0;
const DEADLINE = 8;
const LATENESS = 16;
const PLANNED = 24;
const WORK = 32;
const SPIN_SHARE = 36;
const SKIPPED = 38;
const BEHIND = 40;
const LEAD_US = 42;
/** The miss in the top two bits. Bit n of the rest says that the row has a value in wide column n. */
const FLAGS = 44;
const ROW_BYTES = 45;
const MAX_CELL = 0xffff;
const WHOLE_SHARE = MAX_CELL - 1;
/** In place of the spin's share: a frame in slot 0 opens the grid, so no interval ends at it. */
const NO_INTERVAL = MAX_CELL;

/**
 * What nearly always follows from the row before, or fits a small cell. A page gets such a column
 * of doubles only while one of its frames needs it, as the first after a pause does.
 */
const WIDE = { deltaMs: 0, stepMs: 1, pausedSlots: 2, skipped: 3, behind: 4, leadMs: 5 } as const;
const MISSES = [null, 'overrun', 'blocked', 'wake'] as const;
const MISS_SHIFT = 6;
const WIDE_BITS = 0b111111;
const PAGE_ROWS = 128;

class Page {
  readonly rows: DataView;
  wide: Float64Array[] | undefined;
  wideRows = 0;

  constructor(rows: number) {
    this.rows = new DataView(new ArrayBuffer(rows * ROW_BYTES));
  }

  /** Returns the row's flag for that column. */
  setWide(column: number, row: number, value: number): number {
    this.wide ??= [];
    this.wide[column] ??= new Float64Array(PAGE_ROWS);
    this.wide[column][row] = value;
    return 1 << column;
  }

  getWide(column: number, row: number, otherwise: number): number {
    const values = this.wide?.[column];
    const has = values && this.rows.getUint8(row * ROW_BYTES + FLAGS) & (1 << column);
    return has ? (values[row] as number) : otherwise;
  }

  clearWide(row: number): void {
    const had = this.rows.getUint8(row * ROW_BYTES + FLAGS) & WIDE_BITS;
    if (had && --this.wideRows === 0) this.wide = undefined;
  }
}

/** The latest frames, in a ring of pages that are allocated as they are reached, and never copied. */
export class FrameWindow {
  size = 0;

  /** One more than the window, so that the frame before the oldest is still there. */
  private readonly ringRows: number;
  private readonly pages: Page[] = [];
  /** Of the newest frame. */
  private place = 0;
  private page: Page | undefined;
  /** Those of that page. With thousands of loops, going through it would be one more cache miss. */
  private rows: DataView | undefined;
  private slot = 0;
  private count = 0;
  private time = NaN;
  private deadline = NaN;

  constructor(capacity: number) {
    this.ringRows = capacity + 1;
  }

  add(frame: Readonly<Frame>, plannedMs: number, miss: MissCause | null, spunMs: number): void {
    const { slot, time, deadline, deltaMs, stepMs, skipped, behind, leadMs = 0 } = frame;
    const place = this.page ? (this.place + 1) % this.ringRows : 0;
    const row = place % PAGE_ROWS;
    const page = row === 0 ? this.turnPage(place) : (this.page as Page);
    if (this.size === this.ringRows - 1 && page.wide) page.clearWide(row);

    const pausedSlots = slot - this.slot - 1 - skipped;
    const leadUs = Math.round(leadMs * 1000) & MAX_CELL;
    let wide = 0;
    if (deltaMs !== time - this.time) wide |= page.setWide(WIDE.deltaMs, row, deltaMs);
    if (stepMs !== deadline - this.deadline) wide |= page.setWide(WIDE.stepMs, row, stepMs);
    if (pausedSlots && this.size > 0) wide |= page.setWide(WIDE.pausedSlots, row, pausedSlots);
    if (skipped > MAX_CELL) wide |= page.setWide(WIDE.skipped, row, skipped);
    if (behind > MAX_CELL) wide |= page.setWide(WIDE.behind, row, behind);
    if (leadMs !== leadUs / 1000) wide |= page.setWide(WIDE.leadMs, row, leadMs);
    if (wide) page.wideRows += 1;

    const rows = this.rows as DataView;
    const at = row * ROW_BYTES;
    rows.setFloat64(at + TIME, time, true);
    rows.setFloat64(at + DEADLINE, deadline, true);
    rows.setFloat64(at + LATENESS, frame.latenessMs, true);
    rows.setFloat64(at + PLANNED, plannedMs, true);
    rows.setFloat32(at + WORK, NaN, true);
    const spinShare = spunMs > 0 ? Math.round(Math.min(1, spunMs / deltaMs) * WHOLE_SHARE) : 0;
    rows.setUint16(at + SPIN_SHARE, slot === 0 ? NO_INTERVAL : spinShare, true);
    rows.setUint16(at + SKIPPED, skipped, true);
    rows.setUint16(at + BEHIND, behind, true);
    rows.setUint16(at + LEAD_US, leadUs, true);
    rows.setUint8(at + FLAGS, miss ? wide | (MISSES.indexOf(miss) << MISS_SHIFT) : wide);

    if (this.size < this.ringRows - 1) this.size += 1;
    this.place = place;
    this.slot = slot;
    this.count = frame.count;
    this.time = time;
    this.deadline = deadline;
  }

  /** Completes the newest frame. */
  finish(workMs: number, overran: boolean): void {
    const rows = this.rows as DataView;
    const at = (this.place % PAGE_ROWS) * ROW_BYTES;
    rows.setFloat32(at + WORK, workMs, true);
    if (!overran) return;
    rows.setUint8(
      at + FLAGS,
      rows.getUint8(at + FLAGS) | (MISSES.indexOf('overrun') << MISS_SHIFT),
    );
  }

  /** Oldest first. */
  frames(): RecordedFrame[] {
    const frames: RecordedFrame[] = [];
    let slot = this.slot;
    for (let age = 0; age < this.size; age++) {
      const [page, row] = this.find(age);
      const [before, rowBefore] = this.find(age + 1);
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

  /** What the statistics are made from, written into `room`, which holds four times `size`. */
  columns(room: Float64Array) {
    const { size } = this;
    let frameTimes = 0;
    let jitters = size;
    let latenesses = 2 * size;
    let works = 3 * size;
    let spunMs = 0;
    let spanMs = 0;
    let lastTime = NaN;
    let place = (this.place + this.ringRows - size) % this.ringRows;
    // The first pass is over the frame before the oldest, for its time alone.
    for (let age = size; age >= 0; age--, place = place + 1 === this.ringRows ? 0 : place + 1) {
      const page = this.pages[(place / PAGE_ROWS) | 0];
      if (!page) continue;
      const { rows } = page;
      const row = place % PAGE_ROWS;
      const at = row * ROW_BYTES;
      const time = rows.getFloat64(at + TIME, true);
      const deltaMs = page.getWide(WIDE.deltaMs, row, time - lastTime);
      lastTime = time;
      if (age === size) continue;

      const plannedMs = rows.getFloat64(at + PLANNED, true);
      const latenessMs = rows.getFloat64(at + LATENESS, true);
      const workMs = rows.getFloat32(at + WORK, true);
      if (plannedMs > 0 && !Number.isNaN(latenessMs)) room[latenesses++] = latenessMs;
      if (!Number.isNaN(workMs)) room[works++] = workMs;
      const spinShare = rows.getUint16(at + SPIN_SHARE, true);
      if (spinShare === NO_INTERVAL) continue;
      room[frameTimes++] = deltaMs;
      if (plannedMs > 0 && plannedMs < Infinity) room[jitters++] = Math.abs(deltaMs - plannedMs);
      spunMs += spinShare * deltaMs;
      spanMs += deltaMs;
    }
    return {
      frameTimes: room.subarray(0, frameTimes),
      jitters: room.subarray(size, jitters),
      latenesses: room.subarray(2 * size, latenesses),
      works: room.subarray(3 * size, works),
      spinShare: spanMs > 0 ? spunMs / WHOLE_SHARE / spanMs : null,
    };
  }

  private turnPage(place: number): Page {
    this.pages[place / PAGE_ROWS] ??= new Page(Math.min(PAGE_ROWS, this.ringRows - place));
    this.page = this.pages[place / PAGE_ROWS] as Page;
    this.rows = this.page.rows;
    return this.page;
  }

  /** The frame `age` before the newest. Before the very first, whose steps are wide, any row does. */
  private find(age: number): [page: Page, row: number] {
    const place = (this.place + this.ringRows - age) % this.ringRows;
    const page = this.pages[Math.floor(place / PAGE_ROWS)];
    return page ? [page, place % PAGE_ROWS] : [this.page as Page, 0];
  }
}
