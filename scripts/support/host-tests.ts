import { join } from 'node:path';
import { root } from './shell';

/** The command that runs the tests in one folder of test/hosts/. `args` go to vitest. */
export function hostTests(suite: string, args = process.argv.slice(2)): [string, string[]] {
  const vitest = join(root, 'node_modules/vitest/vitest.mjs');
  const config = '--config=test/hosts/vitest.config.mts';
  return [process.execPath, [vitest, 'run', config, `--project=${suite}`, ...args]];
}
