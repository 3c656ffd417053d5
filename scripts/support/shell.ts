import { execFile, type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

export const root = join(__dirname, '..', '..');

/** Runs a command from the project's root, with its output on stderr. Exits if it fails. */
export function run(command: string, args: string[], options: SpawnSyncOptions = {}): void {
  const { error, status } = spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (error) fail(`Could not run ${command}: ${error.message}`);
  if (status !== 0) fail(`Failed: ${command} ${args.join(' ')}`);
}

/** Runs commands, one for each core at a time. Shows the output of those that fail, then exits. */
export async function runAll(commands: string[][]): Promise<void> {
  const queue = [...commands];
  const failures: string[] = [];
  const work = async (): Promise<void> => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const [command = '', ...args] = next;
      await new Promise((done) => {
        execFile(command, args, { cwd: root, maxBuffer: Infinity }, (error, stdout, stderr) => {
          if (error) failures.push(stdout + stderr || error.message);
          done(undefined);
        });
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failures.length > 0) fail(failures.join('\n'));
}

/** Runs a script from a development dependency, without the shell that Windows needs for `.cmd`. */
export function runTool(script: string, args: string[], options?: SpawnSyncOptions): void {
  run(process.execPath, [join(root, 'node_modules', script), ...args], options);
}

/** Exits, saying how to get it, unless a program is on the PATH. */
export function requireTool(command: string, remedy: string): void {
  if (spawnSync(command, ['--version'], { stdio: 'ignore' }).error) {
    fail(`${command} is missing: ${remedy}`);
  }
}

export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** The files below a folder of the project, as paths from its root with forward slashes. */
export function filesIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((file) => `${folder}/${file.replaceAll('\\', '/')}`)
    .filter((file) => pattern.test(file))
    .sort();
}

/** Makes an empty folder in .cache/, and returns its path. */
export function freshFolder(...names: string[]): string {
  const folder = join(root, '.cache', ...names);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}
