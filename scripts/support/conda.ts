import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireTool, root, run } from './shell';

/**
 * Installs a conda-forge package into .cache/conda/, once, and returns its prefix.
 * `spec` is as micromamba takes it ("zig=0.15.2"), and `platform` is for a foreign one ("win-64").
 */
export function condaPrefix(spec: string, platform?: string): string {
  const name = [spec, platform ?? []].flat().join('-');
  const prefix = join(root, '.cache', 'conda', name.replace(/[^\w.-]+/g, '-'));
  const done = join(prefix, '.installed');
  if (existsSync(done)) return prefix;

  requireTool('micromamba', `it installs ${spec}. See https://mamba.readthedocs.io`);
  console.error(`Installing ${name} from conda-forge`);
  rmSync(prefix, { recursive: true, force: true });
  run('micromamba', [
    ...['create', '--yes', '--quiet', '--prefix', prefix],
    ...['--override-channels', '--channel', 'conda-forge'],
    ...(platform ? ['--platform', platform] : []),
    spec,
  ]);
  writeFileSync(done, '');
  return prefix;
}
