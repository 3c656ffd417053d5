// Measures a GameLoop beside setInterval in Chromium: npm run bench:more -- web [-- --rounds N --seconds S]

import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import type { Browser } from 'puppeteer-core';
import { readCount } from '../../lib/cli/quantities';
import { launchBrowser } from '../../scripts/support/browsers';
import { serve } from '../../scripts/support/serve';
import { fail } from '../../scripts/support/shell';
import type { Job, Round } from './probe';
import { type Entry, formatReport } from './report';

const HZ = 144;
const WARM_UP_MS = 400;

/** A browser drops the fraction of a delay, so the nearest whole one runs too. */
const CONTENDERS = [
  { name: 'GameLoop', intervalMs: undefined },
  { name: `setInterval(1000 / ${HZ})`, intervalMs: 1000 / HZ },
  { name: `setInterval(${Math.round(1000 / HZ)})`, intervalMs: Math.round(1000 / HZ) },
];

type Runner = Entry & { run(durationMs: number): Promise<Round> };

async function openRunners(browser: Browser, origin: string): Promise<Runner[]> {
  const runners: Runner[] = [];
  for (const isolated of [false, true]) {
    // A tab behind another would be hidden, so each page has a window of its own.
    const page = await browser.newPage({ type: 'window' });
    await page.goto(`${origin}${isolated ? '/isolated' : ''}/index.html`);
    if ((await page.evaluate('crossOriginIsolated')) !== isolated) {
      throw new Error('The browser ignored the headers that set cross-origin isolation');
    }
    for (const thread of ['page', 'worker']) {
      for (const { name, intervalMs } of CONTENDERS) {
        const run = (durationMs: number): Promise<Round> => {
          const job: Job = { intervalMs, hz: HZ, durationMs };
          return page.evaluate(`${thread}(${JSON.stringify(job)})`) as Promise<Round>;
        };
        const place = `${isolated ? 'Isolated' : 'Plain'} ${thread}`;
        runners.push({ place, name, intervalMs, rounds: [], run });
      }
    }
  }
  return runners;
}

async function race(browser: Browser, runners: Runner[], rounds: number, durationMs: number) {
  const session = await browser.target().createCDPSession();
  const cpuMs = async (): Promise<number> => {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    return processInfo.reduce((total, { cpuTime }) => total + 1000 * cpuTime, 0);
  };
  for (const runner of runners) await runner.run(WARM_UP_MS);
  for (let round = 0; round < rounds; round++) {
    for (const runner of round % 2 ? runners.toReversed() : runners) {
      const cpuBefore = await cpuMs();
      const began = performance.now();
      const result = await runner.run(durationMs);
      const elapsedMs = performance.now() - began;
      runner.rounds.push({ ...result, cpuShare: ((await cpuMs()) - cpuBefore) / elapsedMs });
    }
  }
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      rounds: { type: 'string', default: '4' },
      seconds: { type: 'string', default: '2' },
    },
  });
  const rounds = readCount('--rounds', values.rounds, 1, 1000);
  const seconds = readCount('--seconds', values.seconds, 1, 600);
  const script = buildSync({
    entryPoints: [join(__dirname, 'probe.ts')],
    bundle: true,
    write: false,
  });
  const site = await serve({
    'index.html': '<script src="probe.js"></script>',
    'probe.js': script.outputFiles[0]?.text ?? '',
  });
  const browser = await launchBrowser('Chromium');
  try {
    const runners = await openRunners(browser, site.origin);
    await race(browser, runners, rounds, 1000 * seconds);
    console.log(
      `Headless ${await browser.version()} at ${HZ} Hz: ${rounds} interleaved rounds of ${seconds} s, ` +
        `woken by ${runners[0]?.rounds[0]?.waker}. Jitter is |interval − period| in µs, by ` +
        "performance.now() inside the callback. CPU is that of all the browser's processes.\n",
    );
    console.log(formatReport(runners, HZ));
  } finally {
    await browser.close();
    site.close();
  }
}

main().catch((error) => fail(error.message));
