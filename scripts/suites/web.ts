// Packs the package, checks it with publint and attw, and bundles it for browsers and for Node.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostTests } from '../support/host-tests';
import { installPackages } from '../support/install-packages';
import { pack } from '../support/npm-package';
import { freshFolder, run } from '../support/shell';

installPackages('test/hosts/web');

// A user's project, which has the tarball installed.
const project = freshFolder('web');
const tarball = join(project, 'frame-pacer.tgz');
const installed = join(project, 'node_modules', 'frame-pacer');
mkdirSync(installed, { recursive: true });
writeFileSync(join(project, 'package.json'), '{ "private": true }');
copyFileSync(pack().path, tarball);
run('tar', ['-xzf', tarball, '--strip-components=1', '-C', installed]);

run(...hostTests('web'));
