import { join } from 'node:path';
import { runCommand } from '../../support/run-node';

/** Runs the files of `rootDir` that match `pattern`, one after another in one process. */
export function runJest(rootDir, pattern, { environment = 'node', env = {}, flags = [] } = {}) {
  const modules = join(__dirname, 'node_modules');
  const config = {
    rootDir,
    testRegex: pattern,
    transform: {},
    testTimeout: 20_000,
    testEnvironment: join(modules, `jest-environment-${environment}`),
  };
  const jest = [join(modules, 'jest/bin/jest.js'), '--runInBand', '--no-watchman'];
  const args = ['--expose-gc', ...jest, ...flags, `--config=${JSON.stringify(config)}`];
  return runCommand(process.execPath, args, { env });
}
