// Where the addon is: in the installed package, beside a bundle, or outside an asar archive.

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const ADDON_FILE = 'frame_pacer.node';

/** The name of the folder in prebuilds/ that suits this process. */
export function hostTarget(): string {
  return `${process.platform}-${process.arch}${usesMusl() ? '-musl' : ''}`;
}

/** Asks what this process has loaded, because a machine can have both C libraries installed. */
function usesMusl(): boolean {
  if (process.platform !== 'linux') return false;
  try {
    return /\/ld-musl-|\/[\w-]+-linux-musl\/libc\.so/.test(readFileSync('/proc/self/maps', 'utf8'));
  } catch {
    // No /proc, or no permission to read it. The report is always right, but far slower.
    const report = process.report?.getReport() as { sharedObjects?: string[] } | undefined;
    return report?.sharedObjects?.some((file) => file.includes('ld-musl-')) ?? false;
  }
}

/** `chosen` is the addon itself or a copy of prebuilds/. Nothing else is tried if it is given. */
export function findAddon(chosen: string | undefined): string {
  const target = hostTarget();
  const inFolder = (folder: string): string => join(folder, target, ADDON_FILE);
  const candidates = chosen
    ? [resolve(chosen), inFolder(resolve(chosen))]
    : prebuildFolders().map(inFolder);
  const found = candidates.flatMap(unpackedFirst).find(isFile);
  if (found) return found;
  throw new Error(`there is no addon for ${target} at ${candidates[0]}`);
}

function prebuildFolders(): string[] {
  const here = codeFolder();
  const installed = join(here, '..', '..', '..');
  if (here.endsWith(join('platform', 'node')) && existsSync(join(installed, 'prebuilds'))) {
    return [join(installed, 'prebuilds')];
  }
  // This code is in a bundle. The package may still be installed where `require` would find it.
  const folders = [join(here, 'prebuilds')];
  for (let folder = here, last = ''; folder !== last; last = folder, folder = dirname(folder)) {
    folders.push(join(folder, 'node_modules', 'frame-pacer', 'prebuilds'));
  }
  return folders;
}

/** An ES module bundle has no `__dirname`, but is nearly always the script that was started. */
function codeFolder(): string {
  if (typeof __dirname === 'string') return __dirname;
  const script = process.argv[1];
  return dirname(script && existsSync(script) ? realpathSync(script) : process.execPath);
}

/** The OS cannot load from inside an archive, so Electron's packagers put addons beside it. */
function unpackedFirst(path: string): string[] {
  return [...new Set([path.replace(/\.asar(?=[\\/])/, '.asar.unpacked'), path])];
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
