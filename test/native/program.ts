import { join } from 'node:path';
import { expect } from 'vitest';
import { freshFolder } from '../../scripts/support/shell';
import { runCommand } from '../support/run-node';
import { findOnPath, need } from '../support/tools';

/** Compiles a C++ test program and runs it. Both must succeed. Resolves with what it printed. */
export async function runProgram(context, name, args) {
  const found = findOnPath('c++', 'g++', 'clang++', 'g++.exe', 'clang++.exe');
  const compiler = need(context, found, 'g++ or clang++');
  const program = join(freshFolder('programs', name), 'test.exe');
  const built = await runCommand(compiler, ['-std=c++17', '-O1', ...args, '-o', program]);
  expect(built).toMatchObject({ code: 0, stderr: '' });
  const ran = await runCommand(program, []);
  expect(ran).toMatchObject({ code: 0, stderr: '' });
  return ran.stdout;
}
