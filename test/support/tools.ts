import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Skips the running test, saying what is missing. In CI a missing tool is a failure instead. */
export function need(context, found, hint) {
  if (found) return found;
  if (process.env.CI) throw new Error(`Missing tool: ${hint}`);
  console.warn(`Skipped "${context.task.name}". Missing tool: ${hint}`);
  return context.skip();
}
