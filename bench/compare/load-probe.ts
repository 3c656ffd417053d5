// Loads one build as a program would, and prints what that took. It imports nothing of any build.

import { createRequire } from 'node:module';
import { join } from 'node:path';

export interface Load {
  files: number;
  ms: number;
}

// A package can require itself by name, which goes through its "exports".
const requireThere = createRequire(join(process.argv[2] ?? '', 'package.json'));
const countFiles = (): number => Object.keys(requireThere.cache).length;

const [filesBefore, start] = [countFiles(), performance.now()];
requireThere('frame-pacer');
const ms = performance.now() - start;
const load: Load = { files: countFiles() - filesBefore, ms };
console.log(JSON.stringify(load));
