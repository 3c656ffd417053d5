// Installs the package outside the checkout, as a user would.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { snippet } from '../manual/pages';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const timeout = 300_000;

async function succeed(cwd, command, ...args) {
  const result = await runCommand(command, args, {
    cwd,
    timeout,
    env: { FRAME_PACER_BACKEND: 'native' },
  });
  expect(result.code, `${command} ${args.join(' ')}\n${result.stdout}${result.stderr}`).toBe(0);
  expect(result.stderr).not.toMatch(/install.scripts|allow-?scripts/i);
  return result.stdout;
}

const PROGRAM = `
import { createRequire } from 'node:module';
import { FrameLimiter, backendInfo, FrameStats } from 'frame-pacer';
import { FrameStats as FromTiming } from 'frame-pacer/timing';
import { VirtualClock } from 'frame-pacer/testing';
const required = createRequire(import.meta.url)('frame-pacer');
const { count } = await new FrameLimiter({ fps: 200 }).wait();
const shared = required.FrameLimiter === FrameLimiter && FromTiming === FrameStats;
console.log(backendInfo().backend, count, shared, new VirtualClock().now());`;

/** The README's first program, which here reports sooner, and then stops. */
const SERVER = `${snippet('README.md#frame-pacer/3').replace('300', '6')}
console.log = ({ p99 }) => (process.stdout.write(typeof p99), void loop.stop());`;

const TYPED = `
import { type Frame, FrameLimiter } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { FrameStats } from 'frame-pacer/timing';
const limiter = new FrameLimiter({ fps: '59.94', clock: new VirtualClock() });
limiter.start((frame: Frame) => new FrameStats().record(frame.time));
// @ts-expect-error: not a policy
new FrameLimiter({ fps: 60, whenLate: 'drop' });`;

async function installAndUse(folder, install) {
  const files = {
    'package.json': '{}',
    'use.mjs': PROGRAM,
    'server.mjs': SERVER,
    'typed.mts': TYPED,
    'typed.cts': TYPED,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await succeed(folder, ...install);

  expect(await succeed(folder, process.execPath, 'use.mjs')).toBe('native 1 true 0\n');
  expect(await succeed(folder, process.execPath, 'server.mjs')).toBe('number');
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  await succeed(
    folder,
    process.execPath,
    tsc,
    '--noEmit',
    '--strict',
    '--module',
    'node16',
    'typed.mts',
    'typed.cts',
  );
  const bench = await succeed(
    folder,
    'npx',
    '--no',
    'frame-pacer',
    'bench',
    '--duration',
    '50ms',
    '--html',
    'r.html',
  );
  expect(bench).toMatch(/Back end: native/);
}

test.skipIf(process.platform === 'win32')(
  'from a tarball, which has no script to run or to warn of',
  { timeout },
  async () => {
    const folder = scratchFolder();
    const [pack, install] = snippet('README.md#frame-pacer/2')
      .split('\n')
      .map((line) => line.replace(/ *#.*/, '').replace('/path/to', '.').split(' '));
    const [{ files }] = Object.values(
      JSON.parse(await succeed(root, ...pack, '--json', '--pack-destination', folder)),
    );
    expect(files.map(({ path }) => path)).not.toContain('binding.gyp');
    await installAndUse(folder, install);
  },
);

test.skipIf(process.platform === 'win32')(
  'from a git URL, which holds no binary',
  { timeout },
  async () => {
    expect(await succeed(root, 'git', 'ls-files')).not.toMatch(/\.(node|so|dll|exe|o)$/m);
    const url = `git+${pathToFileURL(root).href}`;
    await installAndUse(scratchFolder(), ['npm', 'install', '--prefer-offline', url]);
  },
);
