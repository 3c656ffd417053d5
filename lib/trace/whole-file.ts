import { randomUUID } from 'node:crypto';
import { constants, existsSync, promises as fs, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { runSpell } from './spare-time';

/** Somebody is waiting for a save, so after this long with no gap it goes on regardless. */
const PATIENCE_MS = 4;

type Pieces = Iterable<string | undefined>;

/** After these errors we write the file itself, which may work, or fails under its own name. */
const NO_NEW_FILES = ['EACCES', 'EPERM', 'EROFS', 'ENOENT', 'ENOTDIR'];

/** Saves run one after another, so that the later of two saves to one file always wins. */
let lastSave: Promise<unknown> = Promise.resolve();

/** A temporary name beside the real file, because a rename cannot cross file systems. */
export function draftFor(path: string): string {
  const target = existsSync(path) ? realpathSync(path) : resolve(path);
  return join(dirname(target), `.frame-pacer-${randomUUID()}.tmp`);
}

/** Writes a draft and renames it, so that the file is always either the old one or the new one. */
export function saveWhole(path: string, pieces: Pieces, draft = draftFor(path)): Promise<void> {
  const absolute = resolve(path);
  const saved = lastSave.then(() => replace(absolute, pieces, draft));
  lastSave = saved.catch(() => {});
  return saved;
}

async function replace(path: string, pieces: Pieces, draft: string): Promise<void> {
  const target = await fs.realpath(path).catch(() => path);
  const old = await fs.lstat(target).catch(() => undefined);
  const inPlace = () => fs.writeFile(path, textOf(pieces));
  // A pipe, a device or a link to nothing has no contents to keep, and must stay what it is.
  if (old && !old.isFile()) return inPlace();
  if (old) await fs.access(target, constants.W_OK);
  const file = await fs.open(draft, 'wx', old?.mode).catch((error) => {
    if (!NO_NEW_FILES.includes(error.code)) throw error;
  });
  if (!file) return inPlace();
  try {
    await fs.writeFile(file, textOf(pieces)).finally(() => file.close());
    // The umask may have narrowed the mode. A file system without modes refuses, which is fine.
    if (old) await fs.chmod(draft, old.mode).catch(() => {});
    // A file that is mounted into a container, or open on Windows, can be written but not replaced.
    await fs.rename(draft, target).catch(() => fs.copyFile(draft, target));
  } finally {
    await fs.rm(draft, { force: true });
  }
}

/** Makes the file's text between frames, and no faster than it is written. */
async function* textOf(pieces: Pieces): AsyncGenerator<string> {
  let text = '';
  function* gather(): Generator<undefined> {
    for (const piece of pieces) {
      if (piece) text += piece;
      yield;
    }
  }
  for (let steps = gather(), isDone = false; !isDone; text = '') {
    isDone = await runSpell(steps, PATIENCE_MS);
    if (text) yield text;
  }
}
