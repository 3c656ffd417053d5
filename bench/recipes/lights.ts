// The lights beside a hand-written loop, each in a worker and on a main thread that is busy with JSON.

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Comparison } from './comparison';
import { p99 } from './lateness';
import { type LoopName, ROUND_MS, type Round, runRound } from './lights-round';

const ROUNDS = 6;
const WORK_MS = 30;
const WORK_EVERY_MS = 100;
const SCENE = JSON.stringify(Array.from({ length: 500 }, (_, id) => ({ id, rgb: [id, 0, 255] })));

function workOnJson(): void {
  for (const end = performance.now() + WORK_MS; performance.now() < end; ) {
    JSON.stringify(JSON.parse(SCENE));
  }
}

export const compare: Comparison = async () => {
  const receiver = createSocket('udp4').bind(0, '127.0.0.1');
  await once(receiver, 'listening');
  const destination = { host: '127.0.0.1', port: receiver.address().port, universe: 1 };
  const worker = new Worker(require.resolve('./lights-round'), {
    workerData: destination,
    execArgv: ['--require=tsx/cjs'],
  });
  const inWorker = async (loop: LoopName): Promise<Round> => {
    worker.postMessage(loop);
    return (await once(worker, 'message'))[0];
  };
  const entry = (name: string, run: () => Promise<Round>) => ({
    name,
    run,
    latenessMs: [] as number[],
    missed: 0,
  });
  const ours = entry('The recipe, in its worker', () => inWorker('recipe'));
  const theirs = entry('By hand, in a worker', () => inWorker('byHand'));
  const onMain = entry("The recipe's loop, on the main thread", () =>
    runRound('recipe', destination),
  );
  const entries = [
    ours,
    theirs,
    onMain,
    entry('By hand, on the main thread', () => runRound('byHand', destination)),
  ];

  const work = setInterval(workOnJson, WORK_EVERY_MS);
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const each of round % 2 ? entries.toReversed() : entries) {
        const { latenessMs, missed } = await each.run();
        each.latenessMs.push(...latenessMs);
        each.missed += missed;
      }
    }
  } finally {
    clearInterval(work);
    receiver.close();
    await worker.terminate();
  }

  const ratioTo = (other: Round): number => p99(ours.latenessMs) / p99(other.latenessMs);
  const rows = entries.map(({ name, latenessMs, missed }) => [
    name,
    String(latenessMs.length),
    String(missed),
    p99(latenessMs).toFixed(2),
  ]);
  return [
    {
      title: `Lights at 44 Hz, on real time, in ${ROUNDS} rounds of ${ROUND_MS} ms. The main thread works on JSON for ${WORK_MS} ms in every ${WORK_EVERY_MS}`,
      table: [['Sender', 'Frames', 'Missed', 'P99 lateness, ms'], ...rows],
      verdicts: [
        {
          met: ratioTo(onMain) < 0.2,
          text: `The recipe's P99 is ${ratioTo(onMain).toFixed(2)} of the same loop's on the main thread (under 0.2)`,
        },
        {
          met: ratioTo(theirs) <= 1 && ours.missed <= theirs.missed,
          text: `It is ${ratioTo(theirs).toFixed(2)} of a hand-written worker's (at most 1), and misses no more frames`,
        },
      ],
    },
  ];
};
