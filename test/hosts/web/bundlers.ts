// Each bundler as a user would first set it up. It builds main.js of a folder into out/, and
// returns its warnings.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build as esbuild } from 'esbuild';
import { createLogger, build as vite } from 'vite';
import webpack from 'webpack';

export const BUNDLERS = {
  async esbuild(folder, target, settings = {}) {
    const { warnings } = await esbuild({
      // It does not follow `new Worker()`, so a worker is an entry of its own.
      entryPoints: ['main.js', 'worker.js'].filter((file) => existsSync(join(folder, file))),
      absWorkingDir: folder,
      outdir: 'out',
      bundle: true,
      format: 'esm',
      ...(target === 'node' && { platform: 'node', outExtension: { '.js': '.mjs' } }),
      ...settings,
    });
    return warnings;
  },

  async vite(folder, target, { minify = false } = {}) {
    const warnings = [];
    const warn = (message) => warnings.push(message);
    await vite({
      root: folder,
      configFile: false,
      logLevel: 'warn',
      customLogger: { ...createLogger('silent'), warn, warnOnce: warn },
      ssr: { noExternal: true },
      build: {
        outDir: 'out',
        assetsDir: '',
        ssr: target === 'node',
        minify,
        rolldownOptions: {
          input: join(folder, 'main.js'),
          output: { entryFileNames: target === 'node' ? 'main.mjs' : 'main.js' },
        },
      },
    });
    return warnings;
  },

  async webpack(folder, target, { minify = false } = {}) {
    const stats = await promisify(webpack)({
      mode: 'production',
      context: folder,
      entry: './main.js',
      output: { path: join(folder, 'out') },
      target,
      optimization: { minimize: minify },
    });
    const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
    return [...errors, ...warnings];
  },
};
