import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { hostTarget } from '../../../lib/platform/node/addon-path';
import { root, runCommand } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';

const PROGRAM = `
  const pacer = require('frame-pacer');
  let refusal;
  try {
    new pacer.FrameLimiter({ fps: 60 }).waitSync();
  } catch ({ code, message }) {
    refusal = { code, message };
  }
  require('node:v8').startupSnapshot.setDeserializeMainFunction(async () => {
    const deadline = performance.now() + 20;
    await pacer.sleepUntil(deadline);
    const early = performance.now() < deadline;
    console.log(JSON.stringify({ refusal, early, backend: pacer.backendInfo().backend }));
  });`;

test.each(['native', 'js'])(
  'on the %s back end, the clock is refused while a snapshot is built, and works once it is restored',
  async (backend) => {
    const cwd = scratchFolder();
    const stdin = { contents: PROGRAM, resolveDir: root };
    const [bundle] = buildSync({ stdin, bundle: true, platform: 'node', write: false }).outputFiles;
    writeFileSync(join(cwd, 'app.js'), bundle.contents);
    const env = {
      FRAME_PACER_BACKEND: backend,
      FRAME_PACER_ADDON: join(root, 'prebuilds', hostTarget(), 'frame_pacer.node'),
    };
    const node = (...args) =>
      runCommand(process.execPath, ['--snapshot-blob=app.blob', ...args], { cwd, env });

    expect(await node('--build-snapshot', 'app.js')).toMatchObject({ code: 0 });
    const { stdout, stderr } = await node();
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual({
      refusal: { code: 'ERR_INVALID_STATE', message: expect.stringContaining('startup snapshot') },
      early: false,
      backend,
    });
  },
);
