// Builds dist/ and this machine's addon, each only if it is older than its sources.
//
// It runs as `postprepare` and `prepack`, not as `prepare`: npm warns of that one wherever the
// tarball is installed, though it never runs it there. An install from git runs `postprepare` too.

import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildAddon } from './support/build-addon';
import { buildCommonJs } from './support/build-commonjs';
import { buildModules } from './support/build-modules';
import { buildRecordingPage, buildReportPage } from './support/build-report-page';
import { buildTypes } from './support/build-types';
import { isStale } from './support/is-stale';
import { fail, filesIn, root, runTool } from './support/shell';

// Written last, so that a build that failed half-way is not taken for a finished one.
const page = 'dist/cli/report.html';

async function buildDist(): Promise<void> {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  runTool('typescript/bin/tsc', ['-p', 'tsconfig.build.json', '--noEmitOnError']);
  await Promise.all([buildCommonJs(), buildModules(), buildTypes()]);
  chmodSync(join(root, 'dist/cli/main.js'), 0o755);
  buildRecordingPage();
  writeFileSync(join(root, page), buildReportPage());
}

buildAddon();
const sources = [...filesIn('lib', /./), ...filesIn('scripts/support', /\/build-/)];
if (isStale(page, ['package.json', 'tsconfig.build.json', ...sources])) {
  buildDist().catch((error) => fail(error.message));
}
