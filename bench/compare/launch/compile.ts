import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { filesIn, root } from '../../../scripts/support/shell';

/** Compiles bench/compare/, so that no loader runs inside a contender's process, and runs a file. */
export function compileAndRun(name: string): void {
  // The output is as deep in the tree as the source, so its relative imports of dist/ hold.
  // It is not in .cache/, which may be a link to somewhere else.
  const outdir = join(root, 'build', `compare-${name}`);
  rmSync(outdir, { recursive: true, force: true });
  const sources = filesIn('bench/compare', /^bench\/compare\/[^/]+\.ts$/);
  buildSync({
    entryPoints: sources.map((file) => join(root, file)),
    format: 'cjs',
    platform: 'node',
    outdir,
  });
  // In this process, so that a signal sent to it reaches the code that ends the contenders.
  require(join(outdir, `${name}.js`));
}
