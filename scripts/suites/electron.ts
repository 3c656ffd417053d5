// Type-checks everything that runs in Electron, then runs test/hosts/electron in a real one.
// Arguments go to vitest.

import { findElectron, installElectronPackages } from '../electron/install';
import { withDisplay } from '../electron/launch';
import { stageApp } from '../electron/stage';
import { hostTests } from '../support/host-tests';
import { run, runTool } from '../support/shell';

installElectronPackages();
runTool('typescript/bin/tsc', ['-p', 'examples/electron/tsconfig.json']);
process.env.ELECTRON_PATH = findElectron();
stageApp('test');
run(...withDisplay(...hostTests('electron')));
