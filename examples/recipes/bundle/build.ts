// Bundles app.ts into the folder given. Run the result with `node FOLDER/app.js`.

import { cp } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

const outdir = resolve(process.argv[2] ?? '.cache/bundle');

buildSync({
  entryPoints: [join(__dirname, 'app.ts')],
  outdir,
  bundle: true,
  minify: true,
  platform: 'node',
});

// A bundler cannot inline machine code. With every platform's addon, the app runs on all of them.
const installed = dirname(require.resolve('frame-pacer/package.json'));
void cp(join(installed, 'prebuilds'), join(outdir, 'native'), { recursive: true });
