import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openTab } from '../../support/browsers';
import { runCommand } from '../../support/run-node';
import { BUNDLERS } from './bundlers';
import { makeApp, programText, readFolder, serveForTest } from './project';

const TOUR = { 'tour.js': programText('tour') };
const INDEX = {
  'index.html': '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
};

const WEB_APP = {
  ...TOUR,
  ...INDEX,
  'worker.js': "import { tour } from './tour.js'; tour().then(postMessage, reportError);",
  'main.js': `
    import { tour } from './tour.js';
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    globalThis.tours = Promise.all([tour(), new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
    })]);`,
};

const NODE_APP = {
  ...TOUR,
  'main.js': "import { tour } from './tour.js'; tour().then(JSON.stringify).then(console.log);",
};

const toured = (backend) => ({
  backend,
  onTime: { sleep: true, limiter: true, gameLoop: true, clocks: true, pace: true, timers: true },
  ticks: 100,
  oneCopy: true,
});

async function expectTours(context, url) {
  const page = await openTab(context, 'Chromium');
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  await page.goto(url);
  const tours = await page.evaluate('tours');
  expect({ problems, tours }).toEqual({ problems: [], tours: [toured('web'), toured('web')] });
}

async function expectWebBundle(context, bundle) {
  const app = makeApp(WEB_APP);
  expect(await bundle(app)).toEqual([]);
  const { origin } = await serveForTest({ ...INDEX, ...readFolder(join(app, 'out')) });
  await expectTours(context, `${origin}/index.html`);
}

async function runBundle(app) {
  const [script] = readdirSync(join(app, 'out'));
  const result = await runCommand(process.execPath, [join(app, 'out', script)], { cwd: '/' });
  expect(result).toMatchObject({ code: 0, stderr: '' });
  return JSON.parse(result.stdout);
}

describe.each(Object.entries(BUNDLERS))('%s', (_name, bundle) => {
  test('bundles every portable entry point for a page and its worker', (context) =>
    expectWebBundle(context, (app) => bundle(app, 'web', { minify: true })));

  test('bundles for Node with no banner, and the addon loads', async () => {
    const app = makeApp(NODE_APP);
    expect(await bundle(app, 'node')).toEqual([]);
    expect(await runBundle(app)).toEqual(toured('native'));
  });

  test.for([
    ['frame-pacer', 'web'],
    ['frame-pacer', 'node'],
    ['frame-pacer/timing', 'web'],
  ])('takes FixedTimestep alone from %s for %s in under 6 kB', async ([entry, target]) => {
    const main = `import { FixedTimestep } from '${entry}'; console.log(new FixedTimestep().advance(70));`;
    const app = makeApp({ 'main.js': main });
    await bundle(app, target, { minify: true });
    expect(Object.values(readFolder(join(app, 'out'))).join('').length).toBeLessThan(6000);
    expect(await runBundle(app)).toBe(2);
  });

  test('gives require, import and the default import one instance', async () => {
    const app = makeApp({
      'required.cjs': "module.exports = require('frame-pacer').GameLoop;",
      'main.js': `
        import pacer, { GameLoop } from 'frame-pacer';
        import required from './required.cjs';
        console.log(GameLoop === required && GameLoop === pacer.GameLoop);`,
    });
    await bundle(app, 'node');
    expect(await runBundle(app)).toBe(true);
  });
});

test("Vite's development server serves a page and its worker", async (context) => {
  const server = await createServer({
    root: makeApp(WEB_APP),
    configFile: false,
    logLevel: 'warn',
    server: { host: '127.0.0.1', port: 0 },
  });
  onTestFinished(() => server.close());
  await server.listen();
  await expectTours(context, server.resolvedUrls.local[0]);
});

test('esbuild bundles for a page when custom conditions have replaced "module"', (context) =>
  expectWebBundle(context, (app) => BUNDLERS.esbuild(app, 'web', { conditions: ['development'] })));

test('webpack keeps the addon for a renderer that has Node', async () => {
  const app = makeApp(NODE_APP);
  expect(await BUNDLERS.webpack(app, 'electron-renderer')).toEqual([]);
  expect(await runBundle(app)).toEqual(toured('native'));
});

test("a resolver with the conditions of Jest's jsdom environment gets Node's build", async () => {
  const app = makeApp({
    'main.mjs': NODE_APP['main.js'].replace('.js', '.mjs'),
    'tour.mjs': TOUR['tour.js'],
  });
  const { stdout } = await runCommand(process.execPath, ['-C', 'browser', join(app, 'main.mjs')]);
  expect(JSON.parse(stdout)).toEqual(toured('native'));
});
