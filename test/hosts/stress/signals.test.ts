import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch';
import { reportOf, start, WAKERS } from './harness';

const CASES = WAKERS.flatMap((waker) => ['callback', 'blocking'].map((style) => [style, waker]));

describe.each(CASES)('a %s loop with %s is never early and goes on', (style, waker) => {
  async function endure(disturb, options) {
    const stopFile = join(scratchFolder(), 'stop');
    const program = start('endure', waker, { style, stopFile }, options);
    await Promise.race([once(program.child.stdout, 'data'), program.ended]);
    await disturb(program.child);
    writeFileSync(stopFile, '');
    const report = await reportOf(program);
    expect(report).toMatchObject({ waker, framesAfter: 10 });
    return report;
  }

  test('after SIGSTOP and SIGCONT, and reports the stall', async () => {
    const { longestMs, mostSkipped } = await endure(async (child) => {
      for (const stoppedMs of [1, 2, 3, 5, 8, 13, 21, 300]) {
        child.kill('SIGSTOP');
        await delay(stoppedMs);
        child.kill('SIGCONT');
        await delay(10);
      }
    });
    expect(longestMs).toBeGreaterThan(100);
    expect(mostSkipped).toBeGreaterThan(20);
  });

  test('in a storm of signals', async () => {
    const { signals } = await endure(async (child) => {
      for (let burst = 0; burst < 200; burst++) {
        for (let signal = 0; signal < 20; signal++) child.kill('SIGUSR2');
        await delay(1);
      }
    });
    expect(signals).toBeGreaterThan(0);
  });

  test('under --cpu-prof', async () => {
    const folder = scratchFolder();
    const flags = ['--cpu-prof', '--cpu-prof-interval=200', '--cpu-prof-name=profile'];
    await endure(() => delay(300), { flags: [...flags, `--cpu-prof-dir=${folder}`] });
    const { samples } = JSON.parse(readFileSync(join(folder, 'profile'), 'utf8'));
    expect(samples.length).toBeGreaterThan(10);
  });
});
