import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freshFolder, root, run } from './shell';

/** Unpacks one npm package into .cache/npm/, once, with no dependencies and no scripts. */
export function npmPackage(spec: string): string {
  const name = spec.replace(/[^\w.-]+/g, '-').replace(/^-/, '');
  const folder = join(root, '.cache', 'npm', name);
  if (existsSync(folder)) return folder;

  console.error(`Downloading ${spec} from npm`);
  const scratch = freshFolder('npm', `${name}.partial`);
  run('npm', ['pack', '--silent', '--pack-destination', scratch, spec]);
  run('tar', ['-xzf', ...readdirSync(scratch)], { cwd: scratch });
  renameSync(join(scratch, 'package'), folder);
  rmSync(scratch, { recursive: true });
  return folder;
}
