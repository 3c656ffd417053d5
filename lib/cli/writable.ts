import { accessSync, constants, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { show } from '../base/errors';

/** Fails now, rather than after the long job whose result goes there. */
export function checkWritable(flag: string, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[\\/]$/.test(path)) throw new Error('it is a folder');
    accessSync(existing ? path : dirname(resolve(path)), constants.W_OK);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'its folder does not exist' : (code ?? message);
    throw new Error(`${flag} cannot write to ${show(path)}: ${cause}`);
  }
  return path;
}
