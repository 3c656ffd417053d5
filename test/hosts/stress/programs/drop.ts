// Drops limiters in every state without stop(), then lets the process end by itself.

import { FrameLimiter, sleep } from 'frame-pacer';
import { collectGarbage, ENDLESS_MS, growthSince, holdings, report } from '../probe';

const USES = {
  unused: () => {},
  'after waitSync()': (limiter) => limiter.waitSync(),
  'after wait()': (limiter) => limiter.wait(),
  'after an iterator’s next()': (limiter) => limiter[Symbol.asyncIterator]().next(),
  'paused in start()': (limiter) => limiter.start(() => {}).pause(),
  'paused in wait()': (limiter) => {
    limiter.wait();
    limiter.pause();
  },
};

function useAndDrop(use) {
  return Promise.all(
    Array.from({ length: 100 }, async () => {
      const limiter = new FrameLimiter({ periodMs: 0.1 });
      await use(limiter);
      return new WeakRef(limiter);
    }),
  );
}

async function main() {
  await sleep(1);
  const before = await holdings();
  const survivors = {};
  for (const [name, use] of Object.entries(USES)) {
    const dropped = await useAndDrop(use);
    await collectGarbage();
    survivors[name] = dropped.filter((limiter) => limiter.deref()).length;
  }
  report({ survivors, growth: await growthSince(before) });

  let frames = 0;
  new FrameLimiter({ periodMs: 2 }).start(() => frames++).unref();
  new FrameLimiter({ periodMs: ENDLESS_MS }).start(() => {}).unref();
  await collectGarbage();
  const target = frames + 5;
  while (frames < target) await sleep(2);
  report({ ranOn: true });
}

main();
