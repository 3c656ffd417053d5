import { statSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell';

/** Whether `output` is missing or older than any input. Paths are from the project's root. */
export function isStale(output: string, inputs: string[]): boolean {
  const modified = (file: string): number =>
    statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? -Infinity;
  const built = modified(output);
  return inputs.some((input) => modified(input) > built);
}
