import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { filesIn, freshFolder, root } from '../../../scripts/support/shell';

/** Compiles bench/compare/, so that no loader runs inside a contender's process, and runs a file. */
export function compileAndRun(name: string): void {
  // The output is as deep in the tree as the source, so its relative imports of dist/ hold.
  const outdir = freshFolder(`compare-${name}`);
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
