// Runs one of the smaller benchmarks. Each is a folder beside this file.

import { join } from 'node:path';
import { runNamed } from '../scripts/support/run-named';

const NAMES = ['models', 'timing', 'items', 'trace', 'electron', 'web', 'chart'];

runNamed(
  'bench:more',
  Object.fromEntries(NAMES.map((name) => [name, join(__dirname, name, 'main.ts')])),
);
