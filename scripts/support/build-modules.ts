// Builds the ES modules that bundlers take: one tree for Node, and one for browsers. Each source
// file stays a module of its own, so that a bundler can leave out whole files.

import { appendFileSync, existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import manifest from '../../package.json';
import { root } from './shell';

type Tree = 'esm' | 'browser';

const lib = join(root, 'lib');

/** The sources that a browser gets in place of Node's. */
const WEB_SOURCES = new Map(
  Object.entries(manifest.browser).map((files) => files.map(sourceOf) as [string, string]),
);

/** The source of a file in dist/ or in one of its trees. */
function sourceOf(built: string): string {
  return join(lib, built.replace(/^\.\/dist\/(?:(?:esm|browser)\/)?(.*)\.m?js$/, '$1.ts'));
}

/** The modules of a tree that package.json exports. */
function entryPoints(tree: Tree): string[] {
  const pattern = new RegExp(`\\./dist/${tree}/[^"]+`, 'g');
  const entries = [...new Set(JSON.stringify(manifest.exports).match(pattern))];
  return entries.filter((entry) => existsSync(sourceOf(entry)));
}

/** Points each import at the built module, and adds its source to `found`. */
function linkModules(tree: Tree, found: Set<string>): Plugin {
  return {
    name: 'link-modules',
    setup({ onResolve }) {
      onResolve({ filter: /^\./ }, ({ path, importer }) => {
        const base = resolve(dirname(importer), path);
        const named = existsSync(`${base}.ts`) ? `${base}.ts` : join(base, 'index.ts');
        const source = (tree === 'browser' && WEB_SOURCES.get(named)) || named;
        found.add(source);
        const link = relative(dirname(importer), source).replaceAll('\\', '/');
        return { path: link.replace(/^(?!\.)/, './').replace(/\.ts$/, '.mjs'), external: true };
      });
    },
  };
}

/** The browser's tree fails to build if portable code imports one of Node's modules. */
async function buildTree(tree: Tree): Promise<void> {
  const entries = entryPoints(tree);
  const found = new Set(entries.map(sourceOf));
  for (let built = 0; built < found.size; ) {
    const sources = [...found].slice(built);
    built = found.size;
    await build({
      entryPoints: sources,
      absWorkingDir: root,
      outbase: lib,
      outdir: join(root, 'dist', tree),
      outExtension: { '.js': '.mjs' },
      bundle: true,
      format: 'esm',
      platform: tree === 'browser' ? 'browser' : 'node',
      target: 'es2022',
      plugins: [linkModules(tree, found)],
    });
  }
  // In Node, the default import of a CommonJS module is all of it. A bundle gets the same.
  for (const entry of entries) {
    appendFileSync(join(root, entry), 'export * as default from "./index.mjs";\n');
  }
}

export async function buildModules(): Promise<void> {
  await Promise.all([buildTree('esm'), buildTree('browser')]);
}
