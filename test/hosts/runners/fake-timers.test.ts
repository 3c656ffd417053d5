import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../../support/run-node';
import { runJest } from './run-jest';

const suites = join(__dirname, 'suites');
const node = (...args) => runCommand(process.execPath, args, { cwd: suites });

const SCENARIOS = 17;

const RUNNERS = {
  Jest: () => runJest(suites, 'jest.cjs'),
  'Jest with jsdom': () => runJest(suites, 'jest.cjs', { environment: 'jsdom' }),
  Vitest: () => node(join(root, 'node_modules/vitest/vitest.mjs'), 'run'),
  Sinon: () => node('sinon.cjs'),
  'node:test': () => node('--test-reporter=tap', 'node-test.cjs'),
};

test.concurrent.each(Object.keys(RUNNERS))(
  'every scenario passes under %s, which then ends',
  async (name) => {
    const { code, signal, stdout, stderr } = await RUNNERS[name]();
    const output = stdout + stderr;
    expect({ code, signal }, output).toEqual({ code: 0, signal: null });
    // A wait that is lost can let the process end quietly, half-way through.
    expect(output).toMatch(new RegExp(`\\b${SCENARIOS} passed|# pass ${SCENARIOS}\\b`));
  },
);

test.concurrent.each(['before', 'after'])(
  "Sinon's fakes do not swallow a frame's error when they come %s the import",
  async (order) => {
    const steps = [
      "require('sinon').useFakeTimers();",
      `const pacer = require(${JSON.stringify(root)});`,
    ];
    if (order === 'after') steps.reverse();
    const { code, stderr } = await node(
      '-e',
      `${steps.join('')} new pacer.FrameLimiter({ fps: 500 }).start(() => { throw new Error('lo' + 'ud'); });`,
    );
    expect(code).toBe(1);
    expect(stderr).toContain('Error: loud');
  },
);
