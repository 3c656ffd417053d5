import { closeSync, openSync, unlink, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { realNow } from '../../host/real-now';
import { realTimeout } from '../../host/real-timers';
import { makeTables, type TableName } from '../../trace/evidence';
import { Recorder } from '../../trace/recorder';
import type { Ring, Rows } from '../../trace/ring';
import { encodeBatch, partName } from './journal';
import type { Settings } from './settings';

/** A thread that ends without warning loses at most this much. */
const WRITE_EVERY_MS = 50;
/** Keeps each write far shorter than a miss, however many frames come. */
const FRAMES_PER_BATCH = 128;
/** The command reads a part, and deletes it, once the next one has begun. */
const PART_BYTES = 1_000_000;
/** Bounds the journal even if the command is stopped, or cannot keep up. */
const MOST_PARTS = 64;

/** Records this thread until it ends, into a journal of bounded size. */
export class JournalWriter {
  readonly #recorder: Recorder;
  readonly #path: string;
  readonly #written = new Map<TableName, number>();
  #file: number | undefined;
  #part = 0;
  #partBytes = 0;
  #lastWrite = -Infinity;
  #timerSet = false;
  #failed = false;

  constructor({ folder, profile }: Settings) {
    // A process id can be used again within one recording.
    this.#path = join(folder, `${process.pid}-${threadId}-${Date.now()}`);
    this.#recorder = new Recorder(makeTables(FRAMES_PER_BATCH), profile, this.#afterFrame);
    process.on('exit', () => {
      this.#recorder.endLastFrame();
      this.#recorder.close();
      this.#write(realNow());
    });
  }

  readonly #afterFrame = (): void => {
    const waiting = this.#recorder.tables.frames.added - (this.#written.get('frames') ?? 0);
    if (waiting >= FRAMES_PER_BATCH || realNow() - this.#lastWrite >= WRITE_EVERY_MS) this.#write();
    if (this.#timerSet) return;
    this.#timerSet = true;
    realTimeout(this.#writeIfQuiet, WRITE_EVERY_MS, false);
  };

  /** Frames may have stopped coming, and the last ones and their evidence are still to be written. */
  readonly #writeIfQuiet = (): void => {
    this.#timerSet = false;
    if (realNow() - this.#lastWrite < WRITE_EVERY_MS) {
      this.#timerSet = true;
      realTimeout(this.#writeIfQuiet, WRITE_EVERY_MS, false);
    } else {
      this.#recorder.collect();
      this.#write();
    }
  };

  /** The program goes on whatever becomes of its recording. */
  #write(endMs?: number): void {
    if (this.#failed) return;
    try {
      const { thread, tables } = this.#recorder;
      this.#append(encodeBatch({ thread, frames: tables.frames.added, endMs }, this.#takeRows()));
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
    const tables = Object.entries(this.#recorder.tables) as [TableName, Ring<unknown>][];
    return tables.map(([name, ring]) => {
      const rows = ring.peekSince(this.#written.get(name) ?? 0);
      this.#written.set(name, ring.added);
      return [name, rows];
    });
  }

  #append(batch: Uint8Array): void {
    this.#file ??= openSync(partName(this.#path, this.#part), 'w');
    writeFileSync(this.#file, batch);
    this.#partBytes += batch.length;
    if (this.#partBytes < PART_BYTES) return;
    closeSync(this.#file);
    this.#file = undefined;
    // Deleting takes milliseconds, so it is left to another thread.
    if (this.#part >= MOST_PARTS) unlink(partName(this.#path, this.#part - MOST_PARTS), () => {});
    this.#part += 1;
    this.#partBytes = 0;
  }
}
