// Builds the release addons into prebuilds/: those named as arguments, or else all eight, which it
// then packs into the release's tarball.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADDON_FILE } from '../lib/platform/node/addon-path';
import { checkRoomToSign, joinArchitectures } from './support/mach-o';
import { PrebuildStore } from './support/prebuild-store';
import { packRelease } from './support/release';
import { fail, freshFolder, runAll } from './support/shell';
import { releaseCommand, TARGETS, type Target } from './support/zig';

async function compile(target: Target): Promise<string> {
  console.error(`Building ${target.name}`);
  const output = join(freshFolder('prebuilds', target.name), ADDON_FILE);
  await runAll([releaseCommand(target, output)]);
  return output;
}

/**
 * Both macOS targets get the same file, which holds both architectures. `@electron/universal` refuses
 * to merge two builds of an app that share a file for only one.
 */
async function buildForMacs(store: PrebuildStore): Promise<void> {
  const targets = TARGETS.filter(({ backEnd }) => backEnd === 'darwin');
  const parts: string[] = [];
  for (const target of targets) parts.push(await compile(target));
  for (const part of parts) checkRoomToSign(part);
  const universal = join(freshFolder('prebuilds', 'darwin'), ADDON_FILE);
  writeFileSync(universal, joinArchitectures(parts));
  for (const { name } of targets) store.add(name, 'release', universal);
}

async function main(names: string[]): Promise<void> {
  const known = TARGETS.map((target) => target.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) fail(`Unknown target "${unknown}"; the targets are ${known.join(', ')}`);

  const store = new PrebuildStore();
  store.removeStale();
  for (const target of TARGETS) {
    if (names.length > 0 && !names.includes(target.name)) continue;
    if (store.kindOf(target.name) === 'release') continue;
    if (target.backEnd === 'darwin') await buildForMacs(store);
    else store.add(target.name, 'release', await compile(target));
  }
  if (names.length === 0) console.log(`Packed all ${TARGETS.length} addons in ${packRelease()}`);
}

main(process.argv.slice(2)).catch((error) => fail(error.message));
