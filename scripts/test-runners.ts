// Uses the package under the fake timers of Jest, Vitest, Sinon and node:test.

import { installPackages } from './support/install-packages';
import { runTool } from './support/shell';

const FOLDER = 'test/hosts/runners';

installPackages(FOLDER);
runTool('vitest/vitest.mjs', [
  'run',
  `--config=${FOLDER}/vitest.config.mts`,
  ...process.argv.slice(2),
]);
