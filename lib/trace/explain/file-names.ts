// Short names for the files that a recording blames.

import type { Site } from '../types';
import type { Thread } from './ledger';
import { ROWS_PER_STEP, type Steps } from './thread-time';

/** As in "index.js", then "chat/index.js", and so on to the whole path. */
function endingsOf(file: string): string[] {
  const parts = file.split(/[\\/]/);
  return parts.map((_, index) => parts.slice(-1 - index).join('/'));
}

/** Gives each file's name, with as many of its folders as tell it from the other files. */
export function* fileNames(threads: Thread[]): Steps<Map<string, string>> {
  const files = new Set<string>();
  for (const { samples, past } of threads) {
    for (let row = 0; row < samples.length; row++) {
      files.add(samples.tag(row).file);
      if (row % ROWS_PER_STEP === 0) yield;
    }
    for (const { worst } of past ? [...past.stalls.groups.values(), ...past.stalls.worst] : []) {
      const { file } = worst.miss.culprit as Partial<Site>;
      if (file !== undefined) files.add(file);
    }
  }

  const uses = new Map<string, number>();
  for (const file of files) {
    for (const ending of endingsOf(file)) uses.set(ending, (uses.get(ending) ?? 0) + 1);
    yield;
  }
  const names = new Map<string, string>();
  for (const file of files) {
    names.set(file, endingsOf(file).find((ending) => uses.get(ending) === 1) ?? file);
    yield;
  }
  return names;
}
