// Runs the comparison, after installing the rivals that its scenarios need.

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { condaPrefix } from '../../../scripts/support/conda';
import { installPackages, npmIn } from '../../../scripts/support/install-packages';
import { isStale } from '../../../scripts/support/is-stale';
import { flagsOf, WARNINGS } from '../../../scripts/support/native-build';
import { fail, root, run } from '../../../scripts/support/shell';
import { PEERS } from '../contenders';
import { idsToRun, readOptions } from '../options';
import { SDL_SHIM } from '../paths';
import { COMPARISONS } from '../scenarios';
import { compileAndRun } from './compile';

const SOURCE = 'bench/compare';
const sleep = join(root, SOURCE, 'node_modules/sleep');

function buildSdlShim(): void {
  const source = `${SOURCE}/sdl-delay.cc`;
  const libraries = join(condaPrefix('sdl3=3.4'), 'lib');
  if (!isStale(relative(root, SDL_SHIM), [source])) return;
  run('c++', [
    ...['-O2', '-shared', '-fPIC', ...WARNINGS, ...flagsOf('posix'), source, '-o', SDL_SHIM],
    ...[`-L${libraries}`, `-Wl,-rpath,${libraries}`, '-lSDL3'],
    // Node-API's functions come from the process that loads the shim.
    ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
  ]);
}

function installRivals(): void {
  const options = readOptions(process.argv.slice(2));
  if (options.help) return;
  const ids = options.names
    .flatMap((name) => COMPARISONS[name] ?? [])
    .flatMap((comparison) => idsToRun(comparison, options));
  if (ids.includes('sdl') && process.platform !== 'win32') buildSdlShim();
  if (!PEERS.some(({ id }) => ids.includes(id))) return;
  installPackages(SOURCE);
  if (!existsSync(join(sleep, 'build/Release/node_sleep.node')))
    npmIn(SOURCE, ['rebuild', 'sleep']);
}

try {
  installRivals();
} catch (error) {
  fail((error as Error).message);
}
compileAndRun('main');
