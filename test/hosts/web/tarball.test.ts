import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../../support/run-node';
import { project } from './project';

const tarball = join(project, 'frame-pacer.tgz');
const installed = join(project, 'node_modules', 'frame-pacer');

test.for([
  ['publint', 'run', tarball, '--strict'],
  ['attw', tarball, '--no-definitely-typed'],
])('%s finds no problem', async ([tool, ...args]) => {
  const { code, stdout, stderr } = await runCommand(
    join(__dirname, 'node_modules/.bin', tool),
    args,
  );
  expect(code, stdout + stderr).toBe(0);
});

test("the installed README's links work", () => {
  const readme = readFileSync(join(installed, 'README.md'), 'utf8');
  const paths = [...readme.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, path]) => path);
  expect(paths).toContain('docs/api.md');
  expect(paths.filter((path) => !existsSync(join(installed, path)))).toEqual([]);
});

test('no unbundled declarations, and none of what the examples install, are shipped', () => {
  const files = readdirSync(installed, { recursive: true });
  const stray = /node_modules|package-lock|^dist.(?!types).*\.d\.ts$/;
  expect(files.filter((file) => stray.test(file))).toEqual([]);
});
