// The manual's shell commands, typed into a project that has the package installed.

import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import { snippet } from './pages';

function project() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(root, join(folder, 'node_modules/frame-pacer'));
  const command = `#!/bin/sh\nexec node "${join(root, 'dist/cli/main.js')}" "$@"\n`;
  writeFileSync(join(folder, 'node_modules/.bin/frame-pacer'), command, { mode: 0o755 });
  writeFileSync(join(folder, 'package.json'), '{}');
  return folder;
}

const type = (code, cwd) =>
  runCommand('sh', ['-ec', code], { cwd, env: { npm_config_offline: 'true' } });

describe.skipIf(process.platform === 'win32')('in a POSIX shell', () => {
  test('record saves a page about an unchanged program', async () => {
    const folder = project();
    const server = `
      const { GameLoop } = require('frame-pacer');
      const loop = new GameLoop({ update: (_, tick) => tick === 3 && void loop.stop() }).start();`;
    writeFileSync(join(folder, 'server.js'), server);
    const result = await type(
      snippet('docs/troubleshooting.md#find-out-why-frames-are-late'),
      folder,
    );
    expect(result.code, result.stderr).toBe(0);
    expect(existsSync(join(folder, 'ticks.html'))).toBe(true);
  });

  test('doctor reports on the machine', async () => {
    const result = await type(snippet('docs/cli.md#measure-your-machine'), project());
    expect(result.code, result.stderr).toBe(0);
    expect(result.stdout).toMatch(/timer/i);
  });
});
