import { expect, test } from 'vitest';
import { advise } from '../../lib/cli/diagnosis';
import { runCommand } from '../support/run-node';

const cli = (...args) => runCommand(process.execPath, ['dist/cli/main.js', ...args]);

test('doctor reports on this machine', async () => {
  const { code, stdout } = await cli('doctor');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Clock.*\nTimer.*\nAsync wakes +\d[\s\S]*CPU quota[\s\S]*'realtime'[\s\S]*What to change\n- /,
  );
});

test.each([
  [{}, /^Nothing/],
  [{ backend: { fallbackReason: 'no file', resolutionMs: 1 } }, /addon is not in use \(no file\)/],
  [{ backend: { resolutionMs: 15.625 } }, /every 15.625 ms/],
  [{ clockSource: 'hpet' }, /hpet/],
  [{ quotaCores: 0.5 }, /quota/],
  [{ loadAverage: 8 }, /setThreadPriority\('high'\)/],
  [{ overshootMs: { async: { p90: 2 } } }, /virtual machine/],
])("doctor's advice for %j", (change, advice) => {
  const healthy = {
    machine: { cores: 4 },
    backend: { fallbackReason: null, resolutionMs: 0 },
    clockSource: 'tsc',
    quotaCores: null,
    loadAverage: 0.1,
    overshootMs: { async: { p90: 0.1 } },
    priorities: [{ granted: 'high' }],
  };
  expect(advise({ ...healthy, ...change })).toEqual([expect.stringMatching(advice)]);
});
