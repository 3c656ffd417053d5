// A journal is how a thread's evidence leaves its process. A process that is killed, or a worker that
// is terminated, runs no code as it ends, so the journal is written as the program runs. The
// command reads it meanwhile, so the work of summing up a long run is none of the program's.
//
// It is a series of batches. Each has two 32-bit lengths, a `BatchHead` as JSON, and then the
// numbers of its rows as doubles.

import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Evidence, TableName, ThreadInfo } from '../../trace/evidence';
import type { Ring, Rows } from '../../trace/ring';
import { Store } from '../../trace/store';

export interface Progress {
  thread: ThreadInfo;
  /** The thread's frames so far, this batch's included. */
  frames: number;
  /** When the thread ended, in its `now()` time. Only its last batch can have this. */
  endMs?: number | undefined;
}

interface BatchHead extends Progress {
  tags: unknown[];
  /** For each row, an index into `tags`. */
  tables: [TableName, number[]][];
}

const LENGTHS_BYTES = 8;
const READ_EVERY_MS = 200;

/** A long journal is in numbered parts, so that those that have been read can be deleted. */
export function partName(journal: string, part: number): string {
  return `${journal}.${String(part).padStart(9, '0')}`;
}

export function encodeBatch(progress: Progress, tables: [TableName, Rows<unknown>][]): Uint8Array {
  const values = new Float64Array(
    tables.reduce((sum, [, rows]) => sum + rows.length * rows.width, 0),
  );
  const indices = new Map<unknown, number>();
  let at = 0;
  const tagged = tables.map(([name, rows]): BatchHead['tables'][number] => {
    const tags: number[] = [];
    for (let row = 0; row < rows.length; row++) {
      for (let column = 0; column < rows.width; column++) values[at++] = rows.get(row, column);
      const tag = rows.tag(row);
      if (!indices.has(tag)) indices.set(tag, indices.size);
      tags.push(indices.get(tag) as number);
    }
    return [name, tags];
  });
  const head: BatchHead = { ...progress, tags: [...indices.keys()], tables: tagged };
  const json = Buffer.from(JSON.stringify(head));
  const lengths = Buffer.alloc(LENGTHS_BYTES);
  lengths.writeUInt32LE(json.length, 0);
  lengths.writeUInt32LE(values.byteLength, 4);
  return Buffer.concat([lengths, json, new Uint8Array(values.buffer)]);
}

/** A last batch that was cut short is left out. */
function* decodeBatches(file: Buffer): Generator<[BatchHead, Float64Array]> {
  for (let at = 0; at + LENGTHS_BYTES <= file.length; ) {
    const headAt = at + LENGTHS_BYTES;
    const valuesAt = headAt + file.readUInt32LE(at);
    at = valuesAt + file.readUInt32LE(at + 4);
    if (at > file.length) return;
    const aligned = new Uint8Array(file.subarray(valuesAt, at));
    yield [JSON.parse(file.toString('utf8', headAt, valuesAt)), new Float64Array(aligned.buffer)];
  }
}

/** Makes rows that name one loop or one function share one object again, while any row does. */
class KnownTags {
  readonly #known = new Map<string, WeakRef<object>>();
  readonly #forget = new FinalizationRegistry<string>((key) => {
    if (!this.#known.get(key)?.deref()) this.#known.delete(key);
  });

  share(tag: unknown): unknown {
    if (typeof tag !== 'object' || tag === null) return tag;
    const key = JSON.stringify(tag);
    const known = this.#known.get(key)?.deref();
    if (known) return known;
    this.#known.set(key, new WeakRef(tag));
    this.#forget.register(tag, key);
    return tag;
  }
}

/** What has been read of one thread's journal. */
class Journal {
  readonly #store: Store;
  readonly #tags = new KnownTags();
  #progress: Progress | undefined;

  constructor(maxFrames: number) {
    this.#store = new Store(maxFrames);
  }

  read(part: Buffer): void {
    for (const [head, values] of decodeBatches(part)) {
      this.#progress = head;
      const tags = head.tags.map((tag) => this.#tags.share(tag));
      let at = 0;
      for (const [name, indices] of head.tables) {
        const ring: Ring<unknown> = this.#store.tables[name];
        for (const index of indices) {
          ring.add(tags[index], values.subarray(at, at + ring.width));
          at += ring.width;
        }
      }
      this.#store.catchUp();
    }
  }

  /** `endedAt` is the `hrtimeMs()` at which the program ended. */
  evidence(endedAt: number): Evidence[] {
    const { added } = this.#store.tables.frames;
    if (!this.#progress || added === 0) return [];
    const { thread, frames, endMs = endedAt - thread.originMs } = this.#progress;
    const evidence = this.#store.evidence(thread, endMs);
    if (frames > added) {
      evidence.notes.push(
        `${frames - added} frames came faster than they could be read, and are in no figure.`,
      );
    }
    return [evidence];
  }
}

/** Reads the journals in a folder as they grow. `finish()` gives each thread that ran a frame. */
export function followJournals(
  folder: string,
  maxFrames: number,
): { finish(endedAt: number): Evidence[] } {
  const journals = new Map<string, Journal>();
  const journalOf = (part = ''): string => part.slice(0, part.lastIndexOf('.'));

  function read(lastPartsToo: boolean): void {
    const parts = readdirSync(folder).sort();
    for (const [index, part] of parts.entries()) {
      const name = journalOf(part);
      if (!lastPartsToo && name !== journalOf(parts[index + 1])) continue;
      if (!journals.has(name)) journals.set(name, new Journal(maxFrames));
      try {
        journals.get(name)?.read(readFileSync(join(folder, part)));
      } catch (error) {
        // A thread that is far ahead deletes its own oldest parts.
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
      if (!lastPartsToo) rmSync(join(folder, part), { force: true });
    }
  }

  const timer = setInterval(() => {
    try {
      read(false);
    } catch {
      // `finish()` meets the same fault, and reports it.
      clearInterval(timer);
    }
  }, READ_EVERY_MS).unref();

  return {
    finish(endedAt) {
      clearInterval(timer);
      read(true);
      return [...journals.values()]
        .flatMap((journal) => journal.evidence(endedAt))
        .sort((a, b) => a.pid - b.pid || a.threadId - b.threadId);
    },
  };
}
