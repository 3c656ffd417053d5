import { open } from 'node:fs/promises';
import { extname } from 'node:path';
import { rangeError } from '../core/errors';
import { realNow } from '../host/real-now';
import { realImmediate } from '../host/real-timers';
import type { Evidence } from './evidence';
import { csvText } from './formats/csv';
import { htmlText } from './formats/html';
import { traceEventText } from './formats/trace-events';

/** Yields a file's text in small pieces, and `undefined` for a small step that makes none. */
export type Format = (threads: Evidence[]) => Generator<string | undefined>;

const FORMATS = new Map<string, Format>([
  ['.html', htmlText],
  ['.htm', htmlText],
  ['.json', traceEventText],
  ['.csv', csvText],
]);

/** A frame can wait this long for a save. One that is a millisecond late is a miss. */
const SLICE_MS = 0.15;

export function formatOf(name: string, path: string): Format {
  const format = FORMATS.get(extname(path).toLowerCase());
  if (!format) throw rangeError(name, 'a file that ends in .html, .json or .csv', path);
  return format;
}

/** Writes a file in slices, and gives the event loop a turn after each. */
export async function writeInSlices(
  path: string,
  pieces: Iterable<string | undefined>,
  sliceMs = SLICE_MS,
): Promise<void> {
  const file = await open(path, 'w');
  try {
    let text = '';
    let sliceEnds = realNow() + sliceMs;
    for (const piece of pieces) {
      if (piece) text += piece;
      if (realNow() < sliceEnds) continue;
      await (text ? file.appendFile(text) : new Promise<void>((next) => realImmediate(next)));
      text = '';
      sliceEnds = realNow() + sliceMs;
    }
    await file.appendFile(text);
  } finally {
    await file.close();
  }
}
