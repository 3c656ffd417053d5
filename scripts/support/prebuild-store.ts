// prebuilds/ is what the loader reads and what `npm pack` ships. Each folder in it carries a hash
// of the sources that it was built from, since a copy or a checkout can give a file any date.

import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { ADDON_FILE } from '../../lib/platform/node/addon-path';
import { filesIn, root } from './shell';

const STAMP_FILE = 'stamp.txt';

/** A release build runs on old systems too. A local one is only sure to run where it was made. */
type Kind = 'release' | 'local';

export class PrebuildStore {
  readonly #folder: string;
  readonly #hash: string;

  constructor(folder = join(root, 'prebuilds'), hash = hashSources()) {
    this.#folder = folder;
    this.#hash = hash;
  }

  pathOf(target: string): string {
    return join(this.#folder, target, ADDON_FILE);
  }

  /** Undefined unless the target was built from the present sources. */
  kindOf(target: string): Kind | undefined {
    const stamp = join(this.#folder, target, STAMP_FILE);
    if (!existsSync(stamp) || !existsSync(this.pathOf(target))) return undefined;
    const [kind, hash] = readFileSync(stamp, 'utf8').trim().split(' ');
    return hash === this.#hash ? (kind as Kind) : undefined;
  }

  add(target: string, kind: Kind, built: string): void {
    // Writing over a loaded library would crash whatever has it mapped.
    this.#remove(target);
    mkdirSync(join(this.#folder, target), { recursive: true });
    copyFileSync(built, this.pathOf(target));
    writeFileSync(join(this.#folder, target, STAMP_FILE), `${kind} ${this.#hash}\n`);
  }

  removeStale(): void {
    for (const target of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      if (this.kindOf(target)) continue;
      console.error(`Removing prebuilds/${target}, which is out of date`);
      this.#remove(target);
    }
  }

  #remove(target: string): void {
    rmSync(join(this.#folder, target), { recursive: true, force: true });
  }
}

function hashSources(): string {
  const hash = createHash('sha256');
  const recipes = [
    'binding.gyp',
    ...filesIn('scripts/support', /\/(mach-o|native-build|zig)\.ts$/),
  ];
  for (const file of [...recipes, ...filesIn('native', /\.(cc|h|json)$/)]) {
    hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.update(require('node-addon-api/package.json').version).digest('hex');
}
