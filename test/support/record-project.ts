import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, runCommand } from './run-node';
import { scratchFolder } from './scratch';

export const MAIN = join(root, 'dist/cli/main.js');
export const REQUIRE = "const { FrameLimiter } = require('frame-pacer');";

/** A loop that runs `last` in its frame number `frames`. */
export const loop = (name, last = 'limiter.stop()', frames = 10) => `
  const limiter = new FrameLimiter({ fps: 500, name: ${JSON.stringify(name)} });
  limiter.start(({ count }) => { if (count === ${frames}) { ${last} } });`;

/** A project that has the package installed, with a temporary folder of its own. */
export function project(files = {}) {
  const cwd = join(scratchFolder(), 'my game');
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  mkdirSync(join(cwd, 'tmp'));
  symlinkSync(root, join(cwd, 'node_modules/frame-pacer'), 'junction');
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const env = { TMPDIR: join(cwd, 'tmp') };
  return {
    cwd,
    env,
    /** What the command has left in the temporary folder, or beside its output. */
    litter: () =>
      [...readdirSync(cwd), ...readdirSync(join(cwd, 'tmp'))].filter((name) =>
        name.includes('frame-pacer-'),
      ),
    record: (...args) => runCommand(process.execPath, [MAIN, 'record', ...args], { cwd, env }),
    /** The name and count of each saved frame. */
    saved: () =>
      readFileSync(join(cwd, 'ticks.csv'), 'utf8')
        .trimEnd()
        .split('\n')
        .slice(1)
        .map((row) => row.split(',').slice(3, 5).join(' ')),
  };
}

export const OUT = ['--out', 'ticks.csv', '--'];
