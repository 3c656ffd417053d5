// Packages an Electron app from the release's tarball, with electron-builder and with Forge. It needs
// x64 Linux and `npm run prebuilds`, which is too slow for .ci/run. Arguments go to vitest.

import { findElectron } from '../electron/install';
import { withDisplay } from '../electron/launch';
import { hostTests } from '../support/host-tests';
import { installPackages } from '../support/install-packages';
import { PrebuildStore } from '../support/prebuild-store';
import { packRelease } from '../support/release';
import { fail, requireTool, run } from '../support/shell';
import { startWine } from '../support/wine';
import { TARGETS } from '../support/zig';

const store = new PrebuildStore();
const missing = TARGETS.find(({ name }) => store.kindOf(name) !== 'release');
if (missing) fail(`There is no current release build for ${missing.name}: npm run prebuilds`);
for (const tool of ['openssl', 'osslsigncode', 'zip']) requireTool(tool, `apt-get install ${tool}`);

installPackages('test/hosts/packagers');
process.env.ELECTRON_PATH = findElectron();
process.env.TARBALL = packRelease();
startWine();
run(...withDisplay(...hostTests('packagers')));
