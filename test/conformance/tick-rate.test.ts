import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freshFolder } from '../../scripts/support/shell';
import { runCommand } from '../support/run-node';
import { findOnPath, need } from '../support/tools';

test('ticks convert exactly for a century of uptime, at odd frequencies', async (context) => {
  const compiler = need(context, findOnPath('g++', 'clang++', 'g++.exe'), 'g++ or clang++');
  const program = join(freshFolder('tick-rate'), 'test.exe');
  const args = ['-std=c++17', '-O1', 'test/conformance/tick_rate_test.cc', '-o', program];
  expect(await runCommand(compiler, args)).toMatchObject({ code: 0, stderr: '' });
  expect(await runCommand(program, [])).toMatchObject({ code: 0, stderr: '' });
});
