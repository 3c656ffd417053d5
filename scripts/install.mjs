// Installs the dependencies if a fresh clone lacks them. It runs before there is
// anything to compile TypeScript with, so its types are checked from JavaScript.

import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
/** @type {Record<'dependencies' | 'devDependencies', Record<string, string>>} */
const manifest = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
const names = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });

if (names.some((name) => !existsSync(new URL(`node_modules/${name}`, root)))) {
  // Output goes to stderr, which keeps `npm run --silent bench -- --json` clean.
  execSync('npm ci --ignore-scripts --include=dev', { cwd: root, stdio: ['ignore', 2, 2] });
}
