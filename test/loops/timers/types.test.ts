import { expect, test } from 'vitest';
import { runCommand } from '../../support/run-node';

test('the timers fit Node’s types, and pace() infers the type of its items', async () => {
  const args = ['node_modules/typescript/bin/tsc', '-p', 'test/loops/timers/program'];
  expect(await runCommand(process.execPath, args)).toMatchObject({ code: 0, stdout: '' });
});
