import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { root } from './shell';

/** The benchmark's HTML template with its script inlined, which keeps Chart.js out of installs. */
export function buildReportPage(): string {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  const licences = ['chart.js/LICENSE.md', '@kurkle/color/LICENSE'].map(
    (file) => `${file}\n${read(`node_modules/${file}`)}`,
  );
  const { outputFiles } = buildSync({
    entryPoints: [join(root, 'lib/cli/page/page.ts')],
    banner: { js: `/*\n${licences.join('\n')}*/` },
    bundle: true,
    legalComments: 'none',
    minify: true,
    write: false,
  });
  return read('lib/cli/page/report.html').replace(
    '<script src="page.js">',
    () => `<script>${outputFiles[0]?.text}`,
  );
}
