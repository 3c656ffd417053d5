// A journal is how a thread's evidence leaves its process. A process that is killed, or a worker that
// is terminated, runs no code as it ends, so the journal is written as the program runs.
//
// It is a series of batches. Each has two 32-bit lengths, a `BatchHead` as JSON, and then the
// numbers of its rows as doubles.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Evidence,
  evidenceOf,
  makeTables,
  type TableName,
  type Tables,
  type ThreadInfo,
} from '../../trace/evidence';
import type { Ring, Rows } from '../../trace/ring';

interface BatchHead {
  thread: ThreadInfo;
  tags: unknown[];
  /** For each row, an index into `tags`. */
  tables: [TableName, number[]][];
}

const LENGTHS_BYTES = 8;

/** A long journal is in numbered parts, so that the old ones can be deleted. */
export function partName(journal: string, part: number): string {
  return `${journal}.${String(part).padStart(9, '0')}`;
}

export function encodeBatch(thread: ThreadInfo, tables: [TableName, Rows<unknown>][]): Uint8Array {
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
  const head: BatchHead = { thread, tags: [...indices.keys()], tables: tagged };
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

function readJournal(parts: string[], maxFrames: number): Evidence[] {
  const tables: Tables = makeTables(maxFrames);
  // Rows that name one loop or one function must share one object again.
  const known = new Map<string, unknown>();
  let thread: ThreadInfo | undefined;
  for (const part of parts) {
    for (const [head, values] of decodeBatches(readFileSync(part))) {
      thread = head.thread;
      const tags = head.tags.map((tag) => {
        const key = JSON.stringify(tag);
        if (!known.has(key)) known.set(key, tag);
        return known.get(key);
      });
      let at = 0;
      for (const [name, indices] of head.tables) {
        const ring: Ring<unknown> = tables[name];
        for (const index of indices) {
          ring.add(tags[index], values.subarray(at, at + ring.width));
          at += ring.width;
        }
      }
    }
  }
  return thread ? [evidenceOf(thread, tables)] : [];
}

/** The latest `maxFrames` of each thread that ran a frame. */
export function readJournals(folder: string, maxFrames: number): Evidence[] {
  const journals = new Map<string, string[]>();
  for (const file of readdirSync(folder).sort()) {
    const journal = file.slice(0, file.lastIndexOf('.'));
    journals.set(journal, [...(journals.get(journal) ?? []), join(folder, file)]);
  }
  return [...journals.values()]
    .flatMap((parts) => readJournal(parts, maxFrames))
    .filter(({ frames }) => frames.length > 0)
    .sort((a, b) => a.pid - b.pid || a.threadId - b.threadId);
}
