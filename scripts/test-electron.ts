// Type-checks everything that runs in Electron, then runs test/hosts/electron in a real one.
// Arguments go to vitest.

import { join } from 'node:path';
import { findElectron, installElectronPackages } from './electron/install';
import { withDisplay } from './electron/launch';
import { stageApp } from './electron/stage';
import { root, run, runTool } from './support/shell';

installElectronPackages();
runTool('typescript/bin/tsc', ['-p', 'examples/electron/tsconfig.json']);
process.env.ELECTRON_PATH = findElectron();
stageApp('test');

const vitest = join(root, 'node_modules/vitest/vitest.mjs');
const config = ['--config', 'test/hosts/electron/vitest.config.mts'];
run(...withDisplay(process.execPath, [vitest, 'run', ...config, ...process.argv.slice(2)]));
