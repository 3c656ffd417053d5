import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { hostTarget } from '../../../lib/platform/node/addon-path';
import { copy } from '../../../scripts/support/copy';
import { snippet } from '../../manual/pages';
import { evaluate, root, runCommand } from '../../support/run-node';
import { elf } from './elf';

const IN_PACKAGE = join('prebuilds', hostTarget(), 'frame_pacer.node');
const addon = readFileSync(join(root, IN_PACKAGE));
const REPORT = `
  const deadline = pacer.now() + 2;
  pacer.sleepUntil(deadline).then(() => {
    console.log(JSON.stringify({ ...pacer.backendInfo(), early: pacer.now() < deadline }));
  });`;

let folder = '';
beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'frame pacer é ')));
});
afterEach(() => rmSync(folder, { recursive: true }));

function write(name, bytes) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
  return path;
}

const filesIn = (path) => readdirSync(path, { recursive: true }).map((name) => join(path, name));

/** Installs the package, with no addon, beside a script that uses it. Returns the script. */
function install(app = '.') {
  for (const file of ['package.json', 'dist']) {
    copy(join(root, file), join(folder, app, 'node_modules/frame-pacer', file));
  }
  return write(join(app, 'main.js'), `const pacer = require('frame-pacer'); ${REPORT}`);
}

const installAddon = (bytes = addon, app = '.') =>
  write(join(app, 'node_modules/frame-pacer', IN_PACKAGE), bytes);

async function report(script, env) {
  const { code, signal, stdout, stderr } = await runCommand(process.execPath, [script], { env });
  expect({ code, signal }, stderr).toEqual({ code: 0, signal: null });
  return { ...JSON.parse(stdout), stderr };
}

const loaded = (addonPath) => ({ backend: 'native', addonPath, early: false, stderr: '' });

describe('an addon that cannot load', () => {
  const otherArch = process.arch === 'x64' ? 'arm64' : 'x64';
  // Only ELF is checked. The OS's own error about any other file names it.
  const truncated = process.platform === 'linux' ? 'is truncated' : 'frame_pacer.node';

  test.each([
    ['missing', null, `there is no addon for ${hostTarget()}`],
    ['empty', Buffer.alloc(0), 'frame_pacer.node'],
    ['cut in its header', addon.subarray(0, 40), truncated],
    ['cut in its code', addon.subarray(0, 20_000), truncated],
    ['for another architecture', elf(otherArch), `is for ${otherArch}`],
    ['for another OS', Buffer.from('MZ'.padEnd(4096, '\0')), 'frame_pacer.node'],
    ['text', Buffer.from('version https://git-lfs\n'.repeat(50)), 'frame_pacer.node'],
  ])('gives one warning and the JavaScript back end when %s', async (_, bytes, cause) => {
    const script = install();
    if (bytes) installAddon(bytes);
    const { backend, early, fallbackReason, stderr } = await report(script);
    expect({ backend, early }).toEqual({ backend: 'js', early: false });
    expect(fallbackReason).toContain(cause);
    expect(stderr.match(/FRAME_PACER_FALLBACK/g)).toHaveLength(1);
    expect(stderr).toContain(fallbackReason);
    expect(stderr).toContain('Reinstall frame-pacer');
  });

  test("is named as another package's", async () => {
    const bindings = join(root, 'node_modules/@rolldown');
    const file = filesIn(bindings).find((name) => /(?<!musl)\.node$/.test(name));
    const { backend, fallbackReason } = await report(install(), { FRAME_PACER_ADDON: file });
    expect(backend).toBe('js');
    expect(fallbackReason).toContain(`${file} is some other package's addon`);
  });

  test('is named as an older one, after an upgrade that left it behind', async () => {
    const script = install();
    installAddon();
    for (const file of filesIn(join(folder, 'node_modules/frame-pacer/dist'))) {
      if (!file.endsWith('.js')) continue;
      const code = readFileSync(file, 'utf8');
      writeFileSync(file, code.replace(/ADDON_VERSION = \d+/, 'ADDON_VERSION = 999'));
    }
    const { backend, fallbackReason } = await report(script);
    expect(backend).toBe('js');
    expect(fallbackReason).toMatch(/another version of frame-pacer .* version \d+, .* needs 999/);
  });

  test('is fatal with FRAME_PACER_BACKEND=native', async () => {
    const env = { FRAME_PACER_BACKEND: 'native' };
    expect(await runCommand(process.execPath, [install()], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('ERR_ADDON_UNAVAILABLE'),
    });
  });

  test('is not mentioned with FRAME_PACER_BACKEND=js', async () => {
    const result = await report(install(), { FRAME_PACER_BACKEND: 'js' });
    expect(result).toMatchObject({ backend: 'js', stderr: '' });
  });
});

test('the addon is taken from app.asar.unpacked', async () => {
  const script = install('app.asar');
  installAddon(addon, 'app.asar');
  const unpacked = installAddon(addon, 'app.asar.unpacked');
  expect(await report(script)).toMatchObject(loaded(unpacked));
});

describe.each(['cjs', 'esm'])('in an esbuild %s bundle', (format) => {
  function bundle(setUp = '') {
    install();
    const outfile = join(folder, 'out', format === 'esm' ? 'app.mjs' : 'app.cjs');
    const banner = `import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url);`;
    const { warnings } = buildSync({
      entryPoints: [write('app.js', `import * as pacer from 'frame-pacer'; ${setUp}; ${REPORT}`)],
      bundle: true,
      platform: 'node',
      format,
      outfile,
      banner: format === 'esm' ? { js: banner } : {},
    });
    expect(warnings).toEqual([]);
    return outfile;
  }

  test('the installed package is found', async () => {
    const path = installAddon();
    expect(await report(bundle())).toMatchObject(loaded(path));
  });

  test('prebuilds/ beside the bundle is found', async () => {
    const script = bundle();
    renameSync(join(folder, 'node_modules'), join(folder, 'gone'));
    const path = write(join('out', IN_PACKAGE), addon);
    expect(await report(script)).toMatchObject(loaded(path));
  });

  test('setAddonPath names the addon, and FRAME_PACER_ADDON overrides it', async () => {
    const [chosen, forced] = [write('chosen.node', addon), write('forced.node', addon)];
    const script = bundle(`pacer.setAddonPath(${JSON.stringify(chosen)})`);
    expect(await report(script)).toMatchObject(loaded(chosen));
    expect(await report(script, { FRAME_PACER_ADDON: forced })).toMatchObject(loaded(forced));
  });
});

test("the manual's check prints the native back end", async () => {
  install();
  installAddon();
  const script = write('check.mjs', snippet('docs/platforms.md#platforms'));
  expect((await runCommand(process.execPath, [script])).stdout).toMatch(/^native .+ null\n$/);
});

describe('setAddonPath', () => {
  test('takes a copy of prebuilds/ as a URL, as the manual shows', async () => {
    install();
    const path = write(join('native', IN_PACKAGE), addon);
    const code = `import * as pacer from 'frame-pacer'; ${snippet('docs/platforms.md#bundlers')}`;
    expect(await report(write('app.mjs', code + REPORT))).toMatchObject(loaded(path));
  });

  test('refuses what is no path, and any change once the clock has been used', async () => {
    const codes = await evaluate(`
      const codeOf = (path) => {
        try { pacer.setAddonPath(path); return 'accepted'; } catch (error) { return error.code; }
      };
      const before = [undefined, 7, '', new URL('https://example.com/a.node')].map(codeOf);
      return [...before, pacer.backendInfo().backend, codeOf('late.node')];`);
    expect(codes).toEqual([
      'ERR_INVALID_ARG_TYPE',
      'ERR_INVALID_ARG_TYPE',
      'ERR_OUT_OF_RANGE',
      'ERR_OUT_OF_RANGE',
      'native',
      'ERR_INVALID_STATE',
    ]);
  });
});

test.runIf(process.platform === 'linux').each([
  ['/usr/lib/x86_64-linux-gnu/libc.so.6', ''],
  ['/lib/ld-musl-x86_64.so.1', '-musl'],
  ['/usr/lib/x86_64-linux-musl/libc.so', '-musl'],
])('a process that has loaded %s takes the build for it', async (library, suffix) => {
  vi.resetModules();
  vi.doMock('node:fs', () => ({ readFileSync: () => `7f00-7f10 r-xp 0 08:01 42 ${library}\n` }));
  const mocked = await import('../../../lib/platform/node/addon-path');
  vi.doUnmock('node:fs');
  expect(mocked.hostTarget()).toBe(`linux-${process.arch}${suffix}`);
});
