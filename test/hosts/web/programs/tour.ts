// Uses every portable entry point once. The same code runs in a page, a worker and Node.

import {
  backendInfo,
  FrameLimiter,
  GameLoop,
  MediaClock,
  now,
  pace,
  SyncedClock,
  sleep,
  sleepUntil,
} from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { clearInterval, setInterval, setTimeout } from 'frame-pacer/timers';
import { FixedTimestep } from 'frame-pacer/timing';

/** Each part resolves with how long after its deadline it woke. */
const PARTS = {
  async sleep() {
    const deadline = now() + 2.5;
    await sleep(2.5);
    return now() - deadline;
  },
  async limiter() {
    for await (const { count, deadline } of new FrameLimiter({ fps: 240 })) {
      if (count === 5) return now() - deadline;
    }
  },
  gameLoop: () =>
    new Promise((resolve) => {
      const render = (_alpha, { deadline }) => {
        if (loop.tick < 5) return;
        resolve(now() - deadline);
        loop.stop();
      };
      const loop = new GameLoop({ tickRate: 144, update() {}, render }).start();
    }),
  async clocks() {
    const clock = new SyncedClock({ clock: new MediaClock({ speed: 2 }) });
    clock.observe(5000);
    await sleepUntil(5010, { clock });
    return clock.now() - 5010;
  },
  async pace() {
    const began = now();
    for await (const time of pace([0, 3, 6], { timeOf: (time) => time })) {
      if (time === 6) return now() - (began + time);
    }
  },
  async timers() {
    const deadline = now() + 1.5 + 2;
    await new Promise((resolve) => setTimeout(resolve, 1.5));
    await new Promise((resolve) => {
      const interval = setInterval(() => resolve(clearInterval(interval)), 2);
    });
    return now() - deadline;
  },
};

async function virtualTicks() {
  const clock = new VirtualClock();
  const loop = new GameLoop({ tickRate: 100, clock, update() {} }).start();
  await clock.runFor(1000);
  await loop.stop();
  return { ticks: loop.tick, oneCopy: loop.logic instanceof FixedTimestep };
}

export async function tour() {
  const onTime = {};
  for (const [name, part] of Object.entries(PARTS)) onTime[name] = (await part()) >= 0;
  return { backend: backendInfo().backend, onTime, ...(await virtualTicks()) };
}
