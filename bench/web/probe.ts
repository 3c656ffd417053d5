// Runs in the browser, as the script of a page and of its worker.

import { backendInfo, GameLoop } from 'frame-pacer';

export interface Job {
  /** The delay to give `setInterval`. Without one, a `GameLoop` runs. */
  intervalMs: number | undefined;
  hz: number;
  durationMs: number;
}

export interface Round {
  /** When each callback was entered, by `performance.now()`. */
  times: number[];
  early: number;
  ticks: number;
  spinShare: number;
  waker: string;
}

function run({ intervalMs, hz, durationMs }: Job): Promise<Round> {
  const round: Round = { times: [], early: 0, ticks: 0, spinShare: 0, waker: '' };
  const { times } = round;
  const isOver = (time: number): boolean => time - (times[0] as number) >= durationMs;
  return new Promise((resolve) => {
    if (intervalMs !== undefined) {
      const id = setInterval(() => {
        const time = performance.now();
        if (times.push(time) > 1) round.ticks += 1;
        if (!isOver(time)) return;
        clearInterval(id);
        resolve(round);
      }, intervalMs);
      return;
    }
    const loop = new GameLoop({
      tickRate: hz,
      update() {
        if (times.length > 0) round.ticks += 1;
      },
      render(_alpha, { deadline }) {
        const time = performance.now();
        times.push(time);
        if (time < deadline) round.early += 1;
        if (!isOver(time)) return;
        void loop.stop();
        resolve({ ...round, spinShare: loop.stats().spinShare ?? 0, waker: backendInfo().waker });
      },
    }).start();
  });
}

function servePage(): void {
  const worker = new Worker('probe.js');
  const runInWorker = (job: Job): Promise<Round> =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message));
      worker.postMessage(job);
    });
  Object.assign(globalThis, { page: run, worker: runInWorker });
}

if (typeof document === 'object') servePage();
else addEventListener('message', async ({ data }) => postMessage(await run(data)));
