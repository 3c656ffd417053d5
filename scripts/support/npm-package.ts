import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fail, freshFolder, root, run } from './shell';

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

/** Packs a package, as it is now built, into a folder of .cache/. */
export function pack(
  cwd = root,
  into = 'pack',
): { path: string; size: number; files: { path: string }[] } {
  const folder = freshFolder(into);
  const args = ['pack', '--json', '--ignore-scripts', '--pack-destination', folder];
  const [report] = Object.values<ReturnType<typeof pack> & { filename: string }>(
    JSON.parse(execFileSync('npm', args, { cwd, encoding: 'utf8' })),
  );
  if (!report) fail('npm packed nothing');
  return { ...report, path: join(folder, report.filename) };
}
