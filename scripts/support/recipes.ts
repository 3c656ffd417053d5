import { join } from 'node:path';
import { isStale } from './is-stale';
import { root, run } from './shell';

export const RECIPES = 'examples/recipes';
/** The arguments of runTool() that run the recipes' tests. */
export const VITEST_ARGS = ['run', '--config=test/hosts/recipes/vitest.config.mts'];

/** Installs the hosts' packages. SDL's install script would download a binary, so none is run. */
export function installRecipes(): void {
  if (!isStale(`${RECIPES}/node_modules/.package-lock.json`, [`${RECIPES}/package-lock.json`])) {
    return;
  }
  run('npm', ['ci', '--ignore-scripts'], {
    cwd: join(root, RECIPES),
    shell: process.platform === 'win32',
  });
}
