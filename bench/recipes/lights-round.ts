// One round of a lights loop on the calling thread. As a worker, it runs one for each message.

import { setTimeout as delay } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import {
  type Destination,
  FPS,
  type Levels,
  openSender,
  sendFrames,
} from '../../examples/recipes/lights';

export const ROUND_MS = 1000;
const PERIOD_MS = 1000 / FPS;

type Sender = ReturnType<typeof openSender>;
type Loop = (sender: Sender, levelsAt: (frame: number) => Levels) => { stop(): unknown };

/** What a careful user writes: each timeout aims at the next point of the wall clock's grid. */
const byHand: Loop = (sender, levelsAt) => {
  let timer: NodeJS.Timeout;
  const aim = (last: number): void => {
    const frame = Math.max(last, Math.floor(Date.now() / PERIOD_MS)) + 1;
    timer = setTimeout(
      () => {
        sender.send({ payload: levelsAt(frame) }).catch(console.error);
        aim(frame);
      },
      Math.ceil(frame * PERIOD_MS - Date.now()),
    );
  };
  aim(0);
  return { stop: () => clearTimeout(timer) };
};

const LOOPS = { recipe: sendFrames, byHand } satisfies Record<string, Loop>;
export type LoopName = keyof typeof LOOPS;
export type Round = { latenessMs: number[]; missed: number };

/** The wall clock to a fraction of a millisecond, found by waiting for `Date.now()` to step. */
function fineWallClock(): () => number {
  let offset = -Infinity;
  for (const end = performance.now() + 5; performance.now() < end; ) {
    offset = Math.max(offset, Date.now() - performance.now());
  }
  return () => performance.now() + offset;
}

export async function runRound(loop: LoopName, destination: Destination): Promise<Round> {
  const wallNow = fineWallClock();
  const sender = openSender(destination);
  const round: Round = { latenessMs: [], missed: 0 };
  let next: number | undefined;
  const running = LOOPS[loop](sender, (frame) => {
    // From the first frame not yet sent, so that skipping hides no stall.
    next ??= frame;
    round.latenessMs.push(Math.max(0, wallNow() - next * PERIOD_MS));
    round.missed += frame - next;
    next = frame + 1;
    return { 1: frame % 256 };
  });
  await delay(ROUND_MS);
  await running.stop();
  await delay(5); // The last packet leaves before its socket closes.
  sender.close();
  return round;
}

parentPort?.on('message', async (loop: LoopName) => {
  parentPort?.postMessage(await runRound(loop, workerData));
});
