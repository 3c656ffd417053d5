import { readFileSync } from 'node:fs';

/** One of Linux's status files. Empty if it cannot be read, as on every other OS. */
export function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
