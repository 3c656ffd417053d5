import { expect } from 'vitest';
import { runCommand } from '../../support/run-node';

/** Runs a recipe as the manual says to. It must end by itself and cleanly. */
export async function runRecipe(file, ...args) {
  const command = ['--require=tsx/cjs', `examples/recipes/${file}`, ...args];
  const { stdout, ...ending } = await runCommand(process.execPath, command);
  expect(ending).toEqual({ code: 0, signal: null, stderr: '' });
  return stdout;
}
