// Builds what Node loads: the library as a few CommonJS chunks, and the command. Every module is in
// exactly one file, so all entry points share one instance of it, by `require` and by `import`.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { OutputChunk, Plugin } from 'rolldown' with { 'resolution-mode': 'import' };
import manifest from '../../package.json';
import { filesIn, root } from './shell';

// A module's name is its path in lib/, and its file's in dist/, with no extension.
const lib = join(root, 'lib');
const nameOfBuilt = (file: string): string => file.replace(/^\.\/dist\/|\.js$/g, '');
const nameOfSource = (file: string): string =>
  relative(lib, file).replaceAll(sep, '/').replace(/\.ts$/, '');
const sourceOf = (name: string): string => join(lib, `${name}.ts`);

const PUBLIC = Object.values(manifest.exports).flatMap((entry) =>
  typeof entry === 'object' ? nameOfBuilt(entry.default) : [],
);
/** A bundler for browsers swaps each of the first for one of the second, so they remain files. */
const FOR_NODE = Object.keys(manifest.browser).map(nameOfBuilt);
const FOR_WEB = Object.values(manifest.browser).map(nameOfBuilt);
/** The command starts and loads its modules by their paths, and the benchmarks build on them. */
const COMMAND = filesIn('lib/cli', /^(?!lib\/cli\/page\/).*\.ts$/).map((file) =>
  nameOfSource(join(root, file)),
);
/** What tests and benchmarks load from inside the chunks. Each gets a file that re-exports it. */
const INTERNAL = ['platform/node/busy-time', 'base/check'];

const ENTRIES = [...PUBLIC, ...FOR_NODE, ...FOR_WEB, ...COMMAND];

/** Maps each module to the first chunk that lists it. One with no chunk goes with its entry point. */
function planChunks(importsOf: (source: string) => string[]): Map<string, string> {
  function reach(names: string[]): string[] {
    const found = new Set(names.map(sourceOf));
    for (const source of found) for (const next of importsOf(source)) found.add(next);
    return [...found];
  }
  const [node, web] = [reach(FOR_NODE), reach(FOR_WEB)];
  const portable = reach(PUBLIC.filter((name) => name !== 'trace/index'));
  const inSeveral = (source: string): boolean =>
    [node, web, portable].filter((sources) => sources.includes(source)).length > 1;
  // A chunk imports only from those above it, so none of them form a cycle.
  const chunks = {
    'timing/chunk': reach(['timing/index']),
    'platform/chunk': [...node, ...web].filter(inSeveral),
    // addon-path.ts and sites.ts find the package from their folders, so their chunks stay there.
    'platform/node/chunk': node,
    'platform/web/chunk': web,
    'loops/chunk': reach(['index']),
    'trace/watch/chunk': reach(['trace/index']),
  };
  const plan = new Map<string, string>();
  for (const [chunk, sources] of Object.entries(chunks)) {
    for (const source of sources) if (!plan.has(source)) plan.set(source, chunk);
  }
  for (const name of [...PUBLIC, ...FOR_NODE, ...FOR_WEB]) plan.delete(sourceOf(name));
  return plan;
}

/** Leaves as a `require` of a file in dist/ what a browser swaps, and what a source loads late. */
const keepRequires: Plugin = {
  name: 'keep-requires',
  resolveId(path, importer, { kind }) {
    if (!importer?.startsWith(lib + sep) || !path.startsWith('.')) return null;
    const base = resolve(dirname(importer), path);
    const name = nameOfSource(existsSync(join(base, 'index.ts')) ? join(base, 'index') : base);
    if (kind !== 'require-call' && !FOR_NODE.includes(name)) return null;
    return { id: `dist:${name.endsWith('.json') ? name : `${name}.js`}`, external: true };
  },
  renderChunk: (code, { fileName }) =>
    code.replace(/(?<=require\(")dist:([^"]+)/g, (_, file) =>
      posix.relative(posix.dirname(`dist/${fileName}`), `dist/${file}`).replace(/^(?!\.)/, './'),
    ),
};

/** If the module itself were the entry point, its whole chunk would be named after it. */
const reExportInternals: Plugin = {
  name: 're-export-internals',
  resolveId: (id) => (id.startsWith('internal:') ? id : null),
  load(id) {
    const [, name] = id.split(/^internal:/);
    return name ? `export * from ${JSON.stringify(sourceOf(name))};` : null;
  },
};

const GETTER =
  /^Object\.defineProperty\(exports, "([\w$]+)", \{\s*enumerable: true,\s*get: function\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);$/gm;
const CONSTANT = /(?<=^(?:const|(?:async )?function\*?) )[\w$]+|(?<=^var )[\w$]+(?= = class\b)/gm;
const UNUSED_CHUNK = /^require\("\.[^"]*\/chunk\.js"\);\n/gm;

/**
 * Rolldown exports from a chunk through getters, which would add a call to each call between
 * chunks. Only a variable needs one. It also loads a chunk of which nothing is used, for side
 * effects that this package does not have.
 */
const linkDirectly: Plugin = {
  name: 'link-directly',
  generateBundle(_options, files) {
    for (const file of Object.values(files)) {
      if (file.type !== 'chunk') continue;
      const constants = new Set(file.code.match(CONSTANT));
      file.code = file.code
        .replace(GETTER, (getter, name, local) =>
          constants.has(local) ? `exports.${name} = ${local};` : getter,
        )
        .replace(UNUSED_CHUNK, '');
    }
  },
};

/** The packages that are bundled in ask that their licences go with them. */
function writeLicences(chunks: OutputChunk[]): void {
  const folders = chunks
    .flatMap(({ moduleIds }) => moduleIds)
    .flatMap((id) => id.match(/^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/) ?? []);
  const licences = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled, but has no licence file to ship`);
    return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
  });
  writeFileSync(join(root, 'dist/cli/third-party-licences.txt'), licences.join('\n\n'));
}

export async function buildCommonJs(): Promise<void> {
  const { build } = await import('rolldown');
  let plan = new Map<string, string>();
  const planner: Plugin = {
    name: 'plan-chunks',
    buildEnd() {
      plan = planChunks((source) => this.getModuleInfo(source)?.importedIds ?? []);
    },
  };
  const { output } = await build({
    cwd: root,
    input: Object.fromEntries([
      ...ENTRIES.map((name) => [name, sourceOf(name)]),
      ...INTERNAL.map((name) => [name, `internal:${name}`]),
    ]),
    platform: 'node',
    tsconfig: join(root, 'tsconfig.build.json'),
    transform: { target: 'es2022' },
    // With its one constant copied in, the recorder's preload loads none of the library.
    optimization: { inlineConst: { mode: 'all' } },
    preserveEntrySignatures: 'allow-extension',
    plugins: [keepRequires, reExportInternals, linkDirectly, planner],
    output: {
      dir: 'dist',
      format: 'cjs',
      strict: true,
      esModule: true,
      generatedCode: { symbols: false },
      externalLiveBindings: false,
      minifyInternalExports: false,
      comments: { jsdoc: false },
      chunkFileNames: '[name].js',
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ debugName: 'plan', name: (source) => plan.get(source) }],
      },
    },
  });
  writeLicences(output.filter((file) => file.type === 'chunk'));
}
