import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { runJest } from './run-jest';

const FILES = 30;
const WARM_UP_FILES = 5;

const TEST_FILE = `
  const fs = require('node:fs');
  const { FrameLimiter, sleep, sleepSync } = require(${JSON.stringify(root)});

  test('paces', async () => {
    sleepSync(1);
    await sleep(1);
    const limiter = new FrameLimiter({ fps: 500 });
    await new Promise((resolve) => limiter.start(async ({ count }) => count === 3 && resolve()));
    await limiter.stop();

    gc();
    const holdings = {
      files: fs.readdirSync('/proc/self/fd').length,
      threads: fs.readdirSync('/proc/self/task').length,
      heap: process.memoryUsage().heapUsed,
    };
    fs.appendFileSync(__dirname + '/holdings', JSON.stringify(holdings) + '\\n');
  });`;

test.runIf(process.platform === 'linux').each(['auto', 'thread'])(
  `${FILES} Jest files leave no descriptor, thread or heap behind, with the %s waker`,
  async (waker) => {
    const folder = scratchFolder();
    for (let n = 0; n < FILES; n++) writeFileSync(join(folder, `${n}.test.js`), TEST_FILE);
    const env = { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: waker };
    const { code, stderr } = await runJest(folder, 'test.js', { env });
    expect(code, stderr).toBe(0);

    const lines = readFileSync(join(folder, 'holdings'), 'utf8').trim().split('\n');
    expect(lines).toHaveLength(FILES);
    const [first, last] = [lines[WARM_UP_FILES], lines.at(-1)].map((line) => JSON.parse(line));
    console.log(waker, first, last);
    expect(last).toMatchObject({ files: first.files, threads: first.threads });
    // One file's context that is kept takes over 2 MB.
    expect(last.heap - first.heap).toBeLessThan(8e6);
  },
);
