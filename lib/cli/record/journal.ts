// A journal is how a thread's evidence leaves its process. A process that is killed, or a worker that
// is terminated, runs no code as it ends, so the journal is written as the program runs. The
// command reads it meanwhile, so the work of summing up a long run is none of the program's.
//
// A journal is in numbered parts, so that those that have been read can be deleted. A part is a
// series of batches. Each has two 32-bit lengths, a `BatchHead` as JSON, and then its rows as
// doubles. A row begins with the number of its tag, which counts the tags of that part.

import type { TableName, ThreadInfo } from '../../trace/evidence';
import type { Rows } from '../../trace/ring';

export interface Progress {
  thread: ThreadInfo;
  /** The thread's frames so far, this batch's included. */
  frames: number;
  /** When the thread ended, in its `now()` time. Only its last batch can have this. */
  endMs?: number | undefined;
}

type BatchHead = Progress & { newTags: unknown[]; tables: [TableName, rows: number][] };

/** After this long without a write, a thread starts a new part, so the old one can be deleted. */
export const STALE_MS = 1500;
const LENGTHS_BYTES = 8;

/** `numbers` has the number of each tag that this part has used so far, and gains the new ones. */
export function encodeBatch(
  progress: Progress,
  tables: [TableName, Rows<unknown>][],
  numbers: Map<unknown, number>,
): Uint8Array {
  const size = tables.reduce((sum, [, rows]) => sum + rows.length * (1 + rows.width), 0);
  const values = new Float64Array(size);
  const head: BatchHead = { ...progress, newTags: [], tables: [] };
  let at = 0;
  for (const [name, rows] of tables) {
    head.tables.push([name, rows.length]);
    for (let row = 0; row < rows.length; row++) {
      const tag = rows.tag(row);
      if (!numbers.has(tag)) {
        numbers.set(tag, numbers.size);
        head.newTags.push(tag);
      }
      values[at++] = numbers.get(tag) as number;
      for (let column = 0; column < rows.width; column++) values[at++] = rows.get(row, column);
    }
  }
  const json = Buffer.from(JSON.stringify(head));
  const lengths = Buffer.alloc(LENGTHS_BYTES);
  lengths.writeUInt32LE(json.length, 0);
  lengths.writeUInt32LE(values.byteLength, 4);
  return Buffer.concat([lengths, json, new Uint8Array(values.buffer)]);
}

/** A last batch that was cut short is left out. */
export function* decodeBatches(part: Buffer): Generator<[BatchHead, Float64Array]> {
  for (let at = 0; at + LENGTHS_BYTES <= part.length; ) {
    const headAt = at + LENGTHS_BYTES;
    const valuesAt = headAt + part.readUInt32LE(at);
    at = valuesAt + part.readUInt32LE(at + 4);
    if (at > part.length) return;
    const aligned = new Uint8Array(part.subarray(valuesAt, at));
    yield [JSON.parse(part.toString('utf8', headAt, valuesAt)), new Float64Array(aligned.buffer)];
  }
}
