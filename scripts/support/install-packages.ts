import { join } from 'node:path';
import { isStale } from './is-stale';
import { root, run } from './shell';

/** Runs npm in a folder of the project. Windows needs a shell to find it. */
export function npmIn(folder: string, args: string[]): void {
  run('npm', args, { cwd: join(root, folder), shell: process.platform === 'win32' });
}

/** Installs the packages of a folder with its own lock file. Install scripts may download, so none runs. */
export function installPackages(folder: string): void {
  if (isStale(`${folder}/node_modules/.package-lock.json`, [`${folder}/package-lock.json`])) {
    npmIn(folder, ['ci', '--ignore-scripts', '--include=dev']);
  }
}
