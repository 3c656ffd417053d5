// Installs the peers, compiles the full comparison and runs it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { installPackages, npmIn } from './support/install-packages';
import { filesIn, freshFolder, root, run } from './support/shell';

const SOURCE = 'bench/compare';
const sleep = join(root, SOURCE, 'node_modules/sleep');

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
run(process.execPath, ['--expose-gc', join(outdir, 'main.js'), ...process.argv.slice(2)], {
  stdio: 'inherit',
});
