// Builds the release addons into prebuilds/: those named as arguments, or else all seven.

import { join } from 'node:path';
import { ADDON_FILE } from '../lib/platform/node/addon-path';
import { checkRoomToSign } from './support/mach-o';
import { pack } from './support/npm-package';
import { PrebuildStore } from './support/prebuild-store';
import { fail, freshFolder, runAll } from './support/shell';
import { releaseCommand, TARGETS } from './support/zig';

const MOST_BYTES = 2_000_000;

function checkTarball(): void {
  const { size, files } = pack();
  for (const { name } of TARGETS) {
    const packed = files.some(({ path }) => path === `prebuilds/${name}/${ADDON_FILE}`);
    if (!packed) fail(`The tarball lacks ${name}`);
  }
  if (size >= MOST_BYTES) fail(`The tarball has ${size} bytes, and must stay under ${MOST_BYTES}`);
  console.log(`The tarball has all ${TARGETS.length} addons, in ${Math.round(size / 1000)} kB`);
}

async function main(names: string[]): Promise<void> {
  const known = TARGETS.map((target) => target.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) fail(`Unknown target "${unknown}"; the targets are ${known.join(', ')}`);

  const store = new PrebuildStore();
  store.removeStale();
  for (const target of TARGETS) {
    if (names.length > 0 && !names.includes(target.name)) continue;
    if (store.kindOf(target.name) !== 'release') {
      console.error(`Building ${target.name}`);
      const output = join(freshFolder('prebuilds', target.name), ADDON_FILE);
      await runAll([releaseCommand(target, output)]);
      if (target.backEnd === 'darwin') checkRoomToSign(output);
      store.add(target.name, 'release', output);
    }
  }
  if (names.length === 0) checkTarball();
}

main(process.argv.slice(2));
