// Uses the package under the fake timers of Jest, Vitest, Sinon and node:test.

import { hostTests } from '../support/host-tests';
import { installPackages } from '../support/install-packages';
import { run } from '../support/shell';

installPackages('test/hosts/runners');
run(...hostTests('runners'));
