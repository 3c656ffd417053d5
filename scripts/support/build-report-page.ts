import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { root } from './shell';

const LICENCES = ['chart.js/LICENSE.md', '@kurkle/color/LICENSE', 'chartjs-plugin-zoom/LICENSE.md'];

/** A package's `exports` hide its licence from `require.resolve`, so this looks where that would. */
function readInstalled(file: string): string {
  const paths = (require.resolve.paths(file) ?? []).map((folder) => join(folder, file));
  return readFileSync(paths.find(existsSync) ?? file, 'utf8');
}

/** A page's HTML template with its style and script inlined, which keeps Chart.js out of installs. */
function buildPage(name: string): string {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  const licences = LICENCES.map((file) => `${file}\n${readInstalled(file)}`);
  const { outputFiles } = buildSync({
    entryPoints: [join(root, `lib/cli/page/${name}.ts`)],
    banner: { js: `/*\n${licences.join('\n')}*/` },
    bundle: true,
    legalComments: 'none',
    minify: true,
    write: false,
  });
  return read(`lib/cli/page/${name}.html`)
    .replace(
      /<link rel="stylesheet" href="(.*)">/g,
      (_, file) => `<style>\n${read(`lib/cli/page/${file}`)}</style>`,
    )
    .replace('<script src="page.js">', () => `<script>${outputFiles[0]?.text}`);
}

export function buildReportPage(): string {
  return buildPage('report');
}

export function buildRecordingPage(): void {
  writeFileSync(join(root, 'dist/trace/page.json'), JSON.stringify(buildPage('recording')));
}
