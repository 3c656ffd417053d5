// Turns a folder of TypeScript into an app that Electron can run.

import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, buildSync } from 'esbuild';
import { copy } from '../support/copy';
import { root } from '../support/shell';

interface App {
  /** Scripts that have Node. They require frame-pacer at run time. */
  node: string[];
  /** Scripts of a sandboxed page. They carry their own copy of frame-pacer. */
  browser: string[];
  assets: string[];
}

const inFolder = (folder: string, ...files: string[]): string[] =>
  files.map((file) => join(root, folder, file));

function onHarness(folder: string, browser: string[] = [], assets: string[] = []): App {
  const harness = 'scripts/electron/harness';
  return {
    node: [
      ...inFolder(folder, 'main.ts', 'probes.ts'),
      ...inFolder(harness, 'child.ts', 'run-probe.ts'),
    ],
    browser: inFolder(folder, ...browser),
    assets: [...inFolder(harness, 'page.html'), ...inFolder(folder, ...assets)],
  };
}

const APPS = {
  example: {
    node: inFolder('examples/electron', 'main.ts', 'preload.ts', 'simulation.ts'),
    browser: inFolder('examples/electron', 'page/renderer.ts'),
    assets: inFolder('examples/electron', 'page/index.html', 'page/style.css'),
  },
  test: onHarness('test/hosts/electron/app', ['sandboxed.ts'], ['sandboxed.html']),
  bench: onHarness('bench/electron/app'),
} satisfies Record<string, App>;

export function appFolder(name: keyof typeof APPS): string {
  return join(root, '.cache/electron', name);
}

/** Builds an app, with frame-pacer in its node_modules as npm would put it. Returns its folder. */
export function stageApp(name: keyof typeof APPS): string {
  const { node, browser, assets } = APPS[name];
  const outdir = appFolder(name);
  rmSync(outdir, { recursive: true, force: true });

  for (const asset of assets) copy(asset, join(outdir, basename(asset)));
  for (const part of ['package.json', 'dist', 'prebuilds']) {
    copy(join(root, part), join(outdir, 'node_modules/frame-pacer', part));
  }

  // The `paths` of tsconfig.json point at declarations, so they must not steer the bundler.
  const common: BuildOptions = { bundle: true, outdir, entryNames: '[name]', tsconfigRaw: {} };
  const external = ['electron', 'frame-pacer'];
  const nodePaths = [join(outdir, 'node_modules')];
  buildSync({ ...common, entryPoints: node, platform: 'node', external });
  buildSync({ ...common, entryPoints: browser, platform: 'browser', nodePaths });

  const manifest = { name: `frame-pacer-${name}`, main: 'main.js' };
  writeFileSync(join(outdir, 'package.json'), JSON.stringify(manifest));
  return outdir;
}
