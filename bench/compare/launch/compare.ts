// Builds the released commit, installs the peers, and runs the comparison.

import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { condaPrefix } from '../../../scripts/support/conda';
import { installPackages, npmIn } from '../../../scripts/support/install-packages';
import { isStale } from '../../../scripts/support/is-stale';
import { flagsOf, WARNINGS } from '../../../scripts/support/native-build';
import { freshFolder, root, run, runTool } from '../../../scripts/support/shell';
import { hasReleased, RELEASED, RELEASED_COMMIT, SDL_SHIM } from '../paths';
import { compileAndRun } from './compile';

const SOURCE = 'bench/compare';
const sleep = join(root, SOURCE, 'node_modules/sleep');

/** Builds with that commit's own script, and with this checkout's tools. */
function buildReleased(): void {
  if (spawnSync('git', ['cat-file', '-e', RELEASED_COMMIT], { cwd: root }).status !== 0) {
    console.error(
      `The released commit, ${RELEASED_COMMIT}, is not in this clone, so it and the bare loops are left out. A shallow clone gets it with: git fetch --unshallow`,
    );
    return;
  }
  console.error(`Building the released commit, ${RELEASED_COMMIT}, from git's history`);
  const folder = freshFolder('released.partial');
  run('git', ['archive', '--output', join(folder, 'source.tar'), RELEASED_COMMIT]);
  run('tar', ['-xf', 'source.tar'], { cwd: folder });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  runTool('tsx/dist/cli.mjs', ['scripts/build.ts'], { cwd: folder });
  renameSync(folder, RELEASED);
}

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

if (!hasReleased()) buildReleased();
if (process.platform !== 'win32') buildSdlShim();
installPackages(SOURCE);
if (!existsSync(join(sleep, 'build/Release/node_sleep.node'))) npmIn(SOURCE, ['rebuild', 'sleep']);
compileAndRun('main');
