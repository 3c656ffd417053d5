// Builds dist/ and this machine's addon, each only if it is older than its sources.

import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildAddon } from './support/build-addon';
import { isStale } from './support/is-stale';
import { filesIn, root, runTool } from './support/shell';

const cli = 'dist/cli/main.js';

if (isStale(cli, ['tsconfig.build.json', ...filesIn('lib', /./)])) {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  runTool('typescript/bin/tsc', ['-p', 'tsconfig.build.json', '--noEmitOnError']);
  chmodSync(join(root, cli), 0o755);
}
buildAddon();
