import { closeSync, openSync, unlink, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { realNow } from '../../platform/node/real-now';
import { realTimeout } from '../../platform/node/real-timers';
import { makeTables, type TableName } from '../../trace/evidence';
import { Recorder } from '../../trace/recorder';
import type { Rows } from '../../trace/ring';
import { encodeBatch, STALE_MS } from './journal';
import type { Settings } from './settings';

/** A thread that is killed or hangs loses the frames of at most this much time. */
const WRITE_EVERY_MS = 50;
/** With no frames, a batch still tells the command that the thread's event loop is turning. */
const WRITE_WHEN_IDLE_MS = 500;
/** A batch this small is written too quickly to make a frame late. */
const FRAMES_PER_BATCH = 128;
/** The command reads a part, and deletes it, once the next one has begun. */
const PART_BYTES = 1_000_000;
/** Older parts are deleted unread, which bounds the disk used if the reader cannot keep up. */
const MOST_PARTS = 64;

/**
 * Records this thread until it ends, into a journal of bounded size. A write never waits for a gap
 * between frames, because the next frame may be the one that hangs or is killed.
 */
export class JournalWriter {
  readonly #recorder: Recorder;
  // A process id can be used again within one recording.
  readonly #name = `${process.pid}-${threadId}-${Date.now()}`;
  readonly #folder: string;
  readonly #tagNumbers = new Map<unknown, number>();
  readonly #written = new Map<string, number>();
  #file: number | undefined;
  #part = 0;
  #partBytes = 0;
  #lastWrite = -Infinity;
  #failed = false;
  #ranOutOfWork = false;

  constructor({ folder, profile }: Settings) {
    this.#folder = folder;
    this.#recorder = new Recorder(makeTables(FRAMES_PER_BATCH), profile, this.#afterFrame);
    // Node emits this only if its event loop has emptied, and never for `process.exit()`.
    process.on('beforeExit', () => {
      this.#ranOutOfWork = true;
    });
    process.on('exit', () => {
      this.#recorder.endThread(this.#ranOutOfWork);
      this.#write(realNow());
    });
    realTimeout(this.#writeIfQuiet, WRITE_EVERY_MS, false);
    // An empty batch lets the command notice a thread that hangs in its very first frame.
    this.#write();
  }

  get #unwritten(): number {
    return this.#recorder.tables.frames.added - (this.#written.get('frames') ?? 0);
  }

  readonly #afterFrame = (): void => {
    this.#ranOutOfWork = false;
    const isDue = realNow() - this.#lastWrite >= WRITE_EVERY_MS || !this.#written.get('frames');
    if (isDue || this.#unwritten >= FRAMES_PER_BATCH) this.#write();
  };

  /** If frames have stopped coming, this timer writes the last of them and their evidence. */
  readonly #writeIfQuiet = (): void => {
    if (this.#failed) return;
    realTimeout(this.#writeIfQuiet, WRITE_EVERY_MS, false);
    const everyMs = this.#unwritten > 0 ? WRITE_EVERY_MS : WRITE_WHEN_IDLE_MS;
    if (realNow() - this.#lastWrite < everyMs) return;
    this.#recorder.collect();
    this.#write();
  };

  /** A write that fails ends the recording, and never the program. */
  #write(endMs?: number): void {
    if (this.#failed) return;
    try {
      if (this.#partBytes >= PART_BYTES || realNow() - this.#lastWrite > STALE_MS) this.#endPart();
      const { thread, tables } = this.#recorder;
      const progress = { thread, frames: tables.frames.added, endMs };
      const taken = this.#takeRows();
      const batch = encodeBatch(progress, taken, this.#tagNumbers);
      for (const [, rows] of taken) rows.release();
      this.#file ??= openSync(this.#pathOf(this.#part), 'w');
      writeFileSync(this.#file, batch);
      this.#partBytes += batch.length;
      this.#lastWrite = realNow();
    } catch (error) {
      this.#failed = true;
      this.#recorder.stopListening();
      // A process that outlives the command finds the folder gone, and has nobody to tell.
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return;
      console.error(`frame-pacer: the recording ends here: ${(error as Error).message}`);
    }
  }

  #takeRows(): [TableName, Rows<unknown>][] {
    return Object.entries(this.#recorder.tables).map(([name, ring]) => {
      const rows = ring.rows(ring.added - (this.#written.get(name) ?? 0));
      this.#written.set(name, ring.added);
      return [name as TableName, rows];
    });
  }

  #pathOf(part: number): string {
    return join(this.#folder, `${this.#name}.${String(part).padStart(9, '0')}`);
  }

  #endPart(): void {
    if (this.#file === undefined) return;
    closeSync(this.#file);
    this.#file = undefined;
    // Deleting takes milliseconds, so it is left to another thread.
    if (this.#part >= MOST_PARTS) unlink(this.#pathOf(this.#part - MOST_PARTS), () => {});
    this.#part += 1;
    this.#partBytes = 0;
    this.#tagNumbers.clear();
  }
}
