import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { root } from './shell';

/** A page's HTML template with its style and script inlined, which keeps Chart.js out of installs. */
function buildPage(name: string): string {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  const licences = ['chart.js/LICENSE.md', '@kurkle/color/LICENSE'].map(
    (file) => `${file}\n${read(`node_modules/${file}`)}`,
  );
  const { outputFiles } = buildSync({
    entryPoints: [join(root, `lib/cli/page/${name}.ts`)],
    banner: { js: `/*\n${licences.join('\n')}*/` },
    bundle: true,
    legalComments: 'none',
    minify: true,
    write: false,
  });
  return read(`lib/cli/page/${name}.html`)
    .replace(/<link rel="stylesheet".*>/, () => `<style>\n${read('lib/cli/page/page.css')}</style>`)
    .replace('<script src="page.js">', () => `<script>${outputFiles[0]?.text}`);
}

export function buildReportPage(): string {
  return buildPage('report');
}

export function buildRecordingPage(): void {
  writeFileSync(join(root, 'dist/trace/page.json'), JSON.stringify(buildPage('recording')));
}
