import { extname } from 'node:path';
import { rangeError } from '../base/errors';
import type { Evidence } from './evidence';
import { csvText } from './formats/csv';
import { htmlText, type Provenance } from './formats/html';
import { traceEventText } from './formats/trace-events';

/** Yields a file's text in small pieces, and `undefined` for a small step that makes none. */
type Format = (threads: Evidence[], provenance?: Provenance) => Iterable<string | undefined>;

const FORMATS = new Map<string, Format>(
  Object.entries({ '.html': htmlText, '.htm': htmlText, '.json': traceEventText, '.csv': csvText }),
);

export function formatOf(name: string, path: string): Format {
  const format = FORMATS.get(extname(path).toLowerCase());
  if (!format) throw rangeError(name, 'a file that ends in .html, .json or .csv', path);
  return format;
}
