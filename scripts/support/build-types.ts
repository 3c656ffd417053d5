import { existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { root } from './shell';

/** `using` and `await using` need these symbols, whatever `lib` the user has chosen. */
const BANNER = '/// <reference lib="esnext.disposable" />';

/** Bundles the compiler's declarations into dist/types, leaving out all that no export reaches. */
export async function buildTypes(): Promise<void> {
  const { build } = await import('rolldown');
  const { dts } = await import('rolldown-plugin-dts');
  const entries = Object.values(manifest.exports).filter((entry) => typeof entry === 'object');
  const input = entries.map(({ types, default: code }) => [
    types.replace(/^.*\/|\.ts$/g, ''),
    join(root, code.replace(/\.js$/, '.d.ts')),
  ]);
  await build({
    cwd: root,
    input: Object.fromEntries(input.filter(([, f]) => f && existsSync(f))),
    external: /^node:/,
    plugins: [dts({ dtsInput: true, tsconfig: false })],
    experimental: { attachDebugInfo: 'none' },
    output: {
      dir: 'dist/types',
      banner: BANNER,
      codeSplitting: {
        groups: [
          { name: 'shared.d', minShareCount: 2, test: (file) => !file.endsWith('index.d.ts') },
        ],
      },
      chunkFileNames: '[name].ts',
      minifyInternalExports: false,
    },
  });
}
