// Runs the conformance suite on this machine's release addon, and refuses to test any other build.
// An argument names the target that this machine must be.

import { hostTarget } from '../../lib/platform/node/addon-path';
import { conform, stageApp, step } from '../support/conformance';
import { PrebuildStore } from '../support/prebuild-store';
import { fail } from '../support/shell';

const store = new PrebuildStore();
const target = hostTarget();
const [wanted = target] = process.argv.slice(2);
if (wanted !== target) fail(`This machine is ${target}, and cannot test ${wanted}`);
if (store.kindOf(target) !== 'release') fail(`There is no current release build for ${target}`);

step(target, () => {
  const app = stageApp('prebuild', { [target]: store.pathOf(target) });
  return conform(app, { command: [process.execPath] });
});
