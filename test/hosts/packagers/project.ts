// A user's app with the tarball installed, and each packager set up as docs/electron.md says.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { condaPrefix } from '../../../scripts/support/conda';
import { snippet } from '../../manual/pages';
import { root, runCommand } from '../../support/run-node';
import { VERSION } from './runtimes';

export const TOOLS = join(__dirname, 'node_modules');
/** Forge needs Node 22. */
export const NODE = join(condaPrefix('nodejs=22'), 'bin', 'node');

export async function succeed(cwd, command, ...args) {
  const { code, stdout, stderr } = await runCommand(command, args, { cwd, timeout: 250_000 });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const filesFor = (zips) => ({
  'package.json': JSON.stringify({
    name: 'game',
    version: '1.0.0',
    description: 'A game',
    author: 'frame-pacer',
    main: 'main.js',
  }),
  'main.js': `
    const { app, utilityProcess } = require('electron');
    app.whenReady().then(() => {
      utilityProcess.fork(__dirname + '/simulation.js').once('message', (utility) => {
        console.log(JSON.stringify([require('frame-pacer').backendInfo(), utility]));
        app.quit();
      });
    });`,
  'simulation.js': `
    const { backendInfo, GameLoop } = require('frame-pacer');
    const update = (_, tick) => void (tick === 10 && process.parentPort.postMessage(backendInfo()));
    new GameLoop({ tickRate: 120, update }).start();`,
  // osslsigncode stands in for signtool. It too refuses a file that is not for Windows.
  'sign.js': `
    module.exports = async (file) => {
      const path = file.path ?? file;
      const key = ['-certs', __dirname + '/cert.pem', '-key', __dirname + '/key.pem'];
      const files = ['-in', path, '-out', path + '.signed'];
      require('node:child_process').execFileSync('osslsigncode', ['sign', ...key, ...files]);
      require('node:fs').renameSync(path + '.signed', path);
    };`,

  'electron-builder.yml': `${snippet('docs/electron.md#packaging').replace(/^files:.*/m, '$&\n  - "*.js"')}
electronVersion: ${VERSION}
electronDist: ${JSON.stringify(zips)}`,

  'forge.config.js': `${snippet('docs/electron.md#packaging/2')}
    Object.assign(module.exports.packagerConfig, {
      electronZipDir: ${JSON.stringify(zips)},
      windowsSign: { hookFunction: require('./sign.js') },
      ignore: [/^.(dist|out)/, /pem$/],
    });`,
});

export async function makeProject(folder, zips) {
  for (const [name, text] of Object.entries(filesFor(zips)))
    writeFileSync(join(folder, name), text);
  await succeed(folder, 'npm', 'install', '--no-audit', join(root, process.env.TARBALL));
  // Forge takes Electron's version from this package, whose script would download the program.
  const electron = ['--save-dev', '--save-exact', '--ignore-scripts', `electron@${VERSION}`];
  await succeed(folder, 'npm', 'install', '--no-audit', '--prefer-offline', ...electron);
  const certificate = '-x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem';
  await succeed(folder, 'openssl', 'req', ...certificate.split(' '));
}

/** Each packages the project for one target, and returns the folder of the result. */
export const PACKAGERS = {
  async 'electron-builder'(project, platform, arch) {
    const os = { linux: 'linux', win32: 'win', darwin: 'mac' }[platform];
    const cli = join(TOOLS, 'electron-builder/cli.js');
    const flags = [`--${os}`, `--${arch}`, '--dir', '--publish=never'];
    await succeed(project, NODE, cli, ...flags, '-c.win.signtoolOptions.sign=./sign.js');
    const mac = arch === 'x64' ? 'mac' : `mac-${arch}`;
    return join(project, 'dist', os === 'mac' ? mac : `${os}-unpacked`);
  },

  async Forge(project, platform, arch) {
    await succeed(project, NODE, join(__dirname, 'forge.mjs'), project, platform, arch);
    return join(project, 'out', `game-${platform}-${arch}`);
  },
};
