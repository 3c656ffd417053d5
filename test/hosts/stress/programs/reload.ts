// Loads the package afresh again and again, as a test runner or a hot reloader does.

import { createRequire } from 'node:module';
import { growthSince, holdings, input, report } from '../probe';

function loadAfresh() {
  // A `require` of its own, because a module keeps a list of all that it has required.
  const require = createRequire(__filename);
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  return require('frame-pacer');
}

async function use({ FrameLimiter, now, sleepSync, sleepUntil }) {
  sleepSync(0.1);
  const deadline = now() + 0.2;
  await sleepUntil(deadline);
  if (now() < deadline) throw new Error('A sleep ended early');
  await new FrameLimiter({ fps: 1 }).start(() => {}).stop();
}

async function main() {
  const first = loadAfresh();
  let frames = 0;
  const survivor = new first.FrameLimiter({ fps: 100 }).start(() => frames++);
  const second = loadAfresh();
  await use(second);

  const before = await holdings();
  for (let loads = 0; loads < input.loads; loads += input.atOnce) {
    await Promise.all(Array.from({ length: input.atOnce }, () => use(loadAfresh())));
  }
  const growth = await growthSince(before);

  // Both a load that was busy all along and one that was idle must still work.
  const target = frames + 2;
  while (frames < target) await use(second);
  await survivor.stop();
  report({ growth, waker: second.backendInfo().waker });
}

main();
