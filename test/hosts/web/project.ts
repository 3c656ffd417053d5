// A user's project, in which scripts/suites/web.ts has installed the tarball.

import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { serve } from '../../../scripts/support/serve';
import { root } from '../../support/run-node';

export const project = join(root, '.cache', 'web');

export const programText = (name) =>
  readFileSync(join(__dirname, 'programs', `${name}.ts`), 'utf8');

/** A new folder of the project that holds `files`. */
export function makeApp(files) {
  const folder = mkdtempSync(join(project, 'app-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function readFolder(folder) {
  const read = (name) => [name, readFileSync(join(folder, name), 'utf8')];
  return Object.fromEntries(readdirSync(folder).map(read));
}

export function bundleText(contents) {
  const stdin = { contents, resolveDir: project, loader: 'ts' };
  return buildSync({ stdin, bundle: true, write: false }).outputFiles[0].text;
}

/** Serves `files` until the running test ends. */
export async function serveForTest(files) {
  const site = await serve(files);
  onTestFinished(site.close);
  return site;
}
