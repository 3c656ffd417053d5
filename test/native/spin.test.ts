import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { findOnPath, need } from '../support/tools';

test('a spin ends, and not early, when the cycle counter jumps or stops', async (context) => {
  const found = findOnPath('c++', 'g++', 'clang++', 'g++.exe', 'clang++.exe');
  const compiler = need(context, found, 'g++ or clang++');
  const program = join(root, '.cache', 'spin_test.exe');
  mkdirSync(join(root, '.cache'), { recursive: true });

  const args = ['-std=c++17', '-O1', 'test/native/spin_test.cc', '-o', program];
  expect(await runCommand(compiler, args)).toMatchObject({ code: 0, stderr: '' });
  expect(await runCommand(program, [])).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/CounterJumpsForward\s+CounterJumpsBack.*CounterStops/s),
  });
});
