// Measures the recorder and the metrics recipes. Each part runs in a process of its own.
// The exit code is 1 if a part fails or misses a target.
// Usage: npm run bench:more -- trace [PART...]

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { installPackages } from '../../scripts/support/install-packages';

const PARTS = ['harm', 'memory', 'culprits', 'cost', 'scrape', 'rooms'];

/** What a part cannot do to itself. It gets an empty answer when that is done. */
export type Favour = { stopMs: number } | { scrape: string };

async function runPart(part: string): Promise<void> {
  const child = fork(join(__dirname, `${part}.ts`), {
    execArgv: ['--require=tsx/cjs', '--expose-gc'],
  });
  child.on('message', async (favour: Favour) => {
    if ('scrape' in favour) {
      await (await fetch(favour.scrape)).text();
    } else {
      // The wait makes the stop land anywhere in a frame, its work and its spin included.
      await delay(Math.random() * 17);
      child.kill('SIGSTOP');
      await delay(favour.stopMs);
      child.kill('SIGCONT');
    }
    child.send({});
  });
  const [code] = await once(child, 'exit');
  if (code !== 0) process.exitCode = 1;
}

async function main(asked: string[]): Promise<void> {
  const unknown = asked.find((part) => !PARTS.includes(part));
  if (unknown) throw new Error(`Unknown part "${unknown}"; the parts are ${PARTS.join(', ')}`);
  const parts = asked.length > 0 ? asked : PARTS;
  if (parts.includes('scrape')) installPackages('examples/recipes');
  for (const part of parts) await runPart(part);
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
