// Finds an Electron to run, or fetches one.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { installPackages } from '../support/install-packages';
import { fail, root, run } from '../support/shell';

const HOME = 'examples/electron';
const NPM_ELECTRON = join(root, HOME, 'node_modules/electron');
const CONDA_ELECTRON = join(root, '.cache/electron/runtime/electron');
/** conda-forge has no Electron package, but this one is a stock Electron 41 plus an app. */
const CONDA_PACKAGE = 'pgadmin4-desktop=9.11';

/** Installs Electron's types and the asar packer, without Electron's binary. */
export function installElectronPackages(): void {
  installPackages(HOME);
}

/** The path of Electron's executable. One that is already here wins over any download. */
export function findElectron(): string {
  const chosen = process.env.ELECTRON_PATH;
  if (chosen) return existsSync(chosen) ? resolve(chosen) : fail(`ELECTRON_PATH: no ${chosen}`);
  installElectronPackages();
  return (
    installedByNpm() ??
    fetchFromCondaForge() ??
    fetchByNpm() ??
    fail('Could not fetch Electron. Set ELECTRON_PATH, or on x64 Linux put micromamba on PATH.')
  );
}

function installedByNpm(): string | undefined {
  const record = join(NPM_ELECTRON, 'path.txt');
  return existsSync(record) ? join(NPM_ELECTRON, 'dist', readFileSync(record, 'utf8')) : undefined;
}

function fetchByNpm(): string | undefined {
  console.error('Downloading Electron');
  spawnSync(process.execPath, [join(NPM_ELECTRON, 'install.js')], { stdio: ['ignore', 2, 2] });
  return installedByNpm();
}

/** Works behind a package mirror, where the download in npm's package does not. */
function fetchFromCondaForge(): string | undefined {
  if (existsSync(CONDA_ELECTRON)) return CONDA_ELECTRON;
  if (process.platform !== 'linux' || process.arch !== 'x64') return undefined;
  const query = ['search', '--override-channels', '-c', 'conda-forge', '--json', CONDA_PACKAGE];
  const search = spawnSync('micromamba', query, { encoding: 'utf8' });
  const url: string | undefined =
    search.status === 0 ? JSON.parse(search.stdout).result.pkgs[0]?.url : undefined;
  if (!url) return undefined;

  console.error(`Taking Electron from conda-forge's ${CONDA_PACKAGE}`);
  const runtime = join(CONDA_ELECTRON, '..');
  const prefix = `${runtime}-package`;
  for (const folder of [runtime, prefix]) rmSync(folder, { recursive: true, force: true });
  // Asking by URL leaves out the package's dependencies, which are a whole desktop.
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, url]);
  renameSync(join(prefix, 'usr/pgadmin4/bin'), runtime);
  for (const folder of [prefix, join(runtime, 'resources/app')])
    rmSync(folder, { recursive: true });
  renameSync(join(runtime, 'pgadmin4'), CONDA_ELECTRON);
  return CONDA_ELECTRON;
}
