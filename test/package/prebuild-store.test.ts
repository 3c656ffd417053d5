// `npm pack` runs buildAddon, and then ships whatever is in the store.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hostTarget } from '../../lib/platform/node/addon-path';
import { buildAddon } from '../../scripts/support/build-addon';
import { PrebuildStore } from '../../scripts/support/prebuild-store';
import { freshFolder } from '../../scripts/support/shell';

/** Makes a release from the sources "old", builds from `sources`, and lists what is left. */
function releaseThenBuild(sources) {
  const scratch = freshFolder('prebuild-store');
  const folder = join(scratch, 'prebuilds');
  const build = (text) => {
    writeFileSync(join(scratch, text), text);
    return join(scratch, text);
  };
  for (const target of [hostTarget(), 'other']) {
    new PrebuildStore(folder, 'old').add(target, 'release', build('release'));
  }
  mkdirSync(join(folder, 'unstamped'));

  const store = new PrebuildStore(folder, sources);
  buildAddon(store, () => build('local'));
  return Object.fromEntries(
    readdirSync(folder).map((target) => [target, readFileSync(store.pathOf(target), 'utf8')]),
  );
}

test('a build leaves a current release alone', () => {
  expect(releaseThenBuild('old')).toEqual({ [hostTarget()]: 'release', other: 'release' });
});

test('a build removes every addon that was made from other sources', () => {
  expect(releaseThenBuild('new')).toEqual({ [hostTarget()]: 'local' });
});
