// Installs the peers, builds the released commit, compiles the comparison and runs it.

import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { hasReleased, RELEASED, RELEASED_COMMIT } from '../bench/compare/paths';
import { installPackages, npmIn } from './support/install-packages';
import { filesIn, freshFolder, root, run, runTool } from './support/shell';

const SOURCE = 'bench/compare';
const sleep = join(root, SOURCE, 'node_modules/sleep');

/** Builds with that commit's own script, and with this checkout's tools. */
function buildReleased(): void {
  if (spawnSync('git', ['cat-file', '-e', RELEASED_COMMIT], { cwd: root }).status !== 0) {
    console.error(
      `The released commit, ${RELEASED_COMMIT}, is not in this clone, so the contenders "released" and "trial" are left out. A shallow clone gets it with: git fetch --unshallow`,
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

if (!hasReleased()) buildReleased();
installPackages(SOURCE);
if (!existsSync(join(sleep, 'build/Release/node_sleep.node'))) npmIn(SOURCE, ['rebuild', 'sleep']);

// Compiled first, so that no loader runs inside a contender's process. The output is as deep in
// the tree as the source, so its relative imports of dist/ hold.
const outdir = freshFolder('compare');
buildSync({
  entryPoints: filesIn(SOURCE, /^bench\/compare\/[^/]+\.ts$/).map((file) => join(root, file)),
  format: 'cjs',
  platform: 'node',
  outdir,
});
// In this process, so that a signal sent to it reaches the code that ends the contenders.
require(join(outdir, 'main.js'));
