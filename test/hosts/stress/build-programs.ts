import { build } from 'esbuild';
import { root } from '../../support/run-node';

/** Compiles ahead of time, because a loader would add its own threads and files to the counts. */
export async function setup() {
  await build({
    absWorkingDir: root,
    entryPoints: ['test/hosts/stress/programs/*.ts'],
    outdir: '.cache/stress',
    bundle: true,
    platform: 'node',
    external: ['frame-pacer'],
  });
}
