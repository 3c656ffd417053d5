// Makes the tarball of a release. package.json is private, so npm refuses to publish a clone or
// anything packed from one. Only the tarball that the workflow makes for a tag loses that mark.

import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ADDON_FILE } from '../../lib/platform/node/addon-path';
import { pack } from './npm-package';
import { freshFolder, root, run } from './shell';
import { TARGETS } from './zig';

const MOST_BYTES = 2_000_000;

type Manifest = { version: string } & Record<string, unknown>;

/** The package.json to ship, given the environment that the build runs in. */
export function releaseManifest(manifest: Manifest, env: NodeJS.ProcessEnv): Manifest {
  if (env.GITHUB_ACTIONS !== 'true' || env.GITHUB_REF_TYPE !== 'tag') return manifest;
  if (env.GITHUB_REF_NAME !== `v${manifest.version}`) {
    throw new Error(`The tag is ${env.GITHUB_REF_NAME}, but package.json says ${manifest.version}`);
  }
  const { private: _, ...published } = manifest;
  // npm accepts provenance only if this names the repository that the workflow ran in.
  const url = `git+${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}.git`;
  return { ...published, repository: { type: 'git', url } };
}

/** Packs the project and its addons into .cache/release/, and returns the tarball's path. */
export function packRelease(): string {
  const staged = freshFolder('staged');
  run('tar', ['-xzf', pack().path, '--strip-components=1', '-C', staged]);
  const file = join(staged, 'package.json');
  const manifest = releaseManifest(JSON.parse(readFileSync(file, 'utf8')), process.env);
  writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);

  const { path, size, files } = pack(staged, 'release');
  for (const { name } of TARGETS) {
    const packed = files.some((file) => file.path === `prebuilds/${name}/${ADDON_FILE}`);
    if (!packed) throw new Error(`The tarball lacks ${name}`);
  }
  if (size >= MOST_BYTES) {
    throw new Error(`The tarball has ${size} bytes, and must stay under ${MOST_BYTES}`);
  }
  return relative(root, path);
}
