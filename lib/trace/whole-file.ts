import { randomUUID } from 'node:crypto';
import { constants, existsSync, realpathSync } from 'node:fs';
import {
  access,
  chmod,
  copyFile,
  type FileHandle,
  lstat,
  open,
  realpath,
  rename,
  rm,
} from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { realNow } from '../host/real-now';
import { realImmediate } from '../host/real-timers';

/** A frame can wait this long for a save. One that is a millisecond late is a miss. */
const SLICE_MS = 0.15;

type Pieces = Iterable<string | undefined>;

interface SaveOptions {
  /** From `draftFor()`, for a caller that may have to remove it. */
  draft?: string;
  sliceMs?: number;
}

/** Where the folder takes no draft, the file itself is tried: it may work, or its error names it. */
const NO_NEW_FILES = ['EACCES', 'EPERM', 'EROFS', 'ENOENT', 'ENOTDIR'];

/** The saves of a thread take turns, so the later one wins, however each spells its path. */
let lastSave: Promise<unknown> = Promise.resolve();

const draftBeside = (path: string): string =>
  join(dirname(path), `.frame-pacer-${randomUUID()}.tmp`);

/** A new name on the file system that holds `path`, which a rename cannot leave. */
export function draftFor(path: string): string {
  return draftBeside(existsSync(path) ? realpathSync(path) : resolve(path));
}

/** Writes a draft and renames it, so that the file is always either the old one or the new one. */
export function saveWhole(path: string, pieces: Pieces, options: SaveOptions = {}): Promise<void> {
  const absolute = resolve(path);
  const saved = lastSave.then(() => replace(absolute, pieces, options));
  lastSave = saved.catch(() => {});
  return saved;
}

async function replace(path: string, pieces: Pieces, options: SaveOptions): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const { draft = draftBeside(target), sliceMs = SLICE_MS } = options;
  const old = await lstat(target).catch(() => undefined);
  const inPlace = async () => writeInSlices(await open(path, 'w'), pieces, sliceMs);
  // A pipe, a device or a link to nothing has no contents to keep, and must stay what it is.
  if (old && !old.isFile()) return inPlace();
  if (old) await access(target, constants.W_OK);
  const file = await open(draft, 'wx', old?.mode).catch((error) => {
    if (!NO_NEW_FILES.includes(error.code)) throw error;
  });
  if (!file) return inPlace();
  try {
    await writeInSlices(file, pieces, sliceMs);
    // The umask has taken bits from the mode. A file system that has no modes refuses.
    if (old) await chmod(draft, old.mode).catch(() => {});
    // A file that is mounted into a container, or open on Windows, can be written but not replaced.
    await rename(draft, target).catch(() => copyFile(draft, target));
  } finally {
    await rm(draft, { force: true });
  }
}

/** Gives the event loop a turn after each slice, and closes the file. */
async function writeInSlices(file: FileHandle, pieces: Pieces, sliceMs: number): Promise<void> {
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
