// Games with a `source`, for a page of a browser or of Electron.

import { GameLoop, limitAnimationFrames } from 'frame-pacer';

const REFRESH_MS = 1000 / 60;
/** The first frames set the phase, and show the refresh rate. */
const WARM_UP = 5;

/**
 * Runs a 60 Hz game beside `limitAnimationFrames`, on the same animation frames.
 * A frame is uneven if it did not move by as many steps as the display did since the frame before.
 * After a long stall the game drops ticks, so those frames are not judged.
 */
export async function countUneven(count: number) {
  const seen = { renders: 0, ticks: 0, steps: 0 };
  const update = () => seen.ticks++;
  const render = () => seen.renders++;
  const loop = new GameLoop({ tickRate: 60, source: window, update, render }).start();
  const limited = limitAnimationFrames({ fps: 60 }, ({ stepMs }) => {
    seen.steps += Math.round(stepMs / REFRESH_MS);
  });

  const uneven = { game: 0, limited: 0 };
  const rendersPerFrame = new Set<number>();
  let judged = 0;
  for (let frame = 0, lastTime = NaN; judged < count; frame++) {
    const time = await new Promise(requestAnimationFrame);
    const refreshes = Math.round((time - lastTime) / REFRESH_MS);
    const { renders, ticks, steps } = seen;
    Object.assign(seen, { renders: 0, ticks: 0, steps: 0 });
    lastTime = time;
    if (frame < WARM_UP) continue;
    rendersPerFrame.add(renders);
    if (refreshes > 3) frame = 0;
    else {
      judged += 1;
      uneven.game += Number(ticks !== refreshes);
      uneven.limited += Number(steps !== refreshes);
    }
  }
  limited.stop();
  await loop.stop();
  return { uneven, rendersPerFrame: [...rendersPerFrame] };
}

/** Starts a 60 Hz game with a `source`. Returns what watches it for `ms`, and then stops it. */
export function startGame() {
  const seen = { ticks: 0, renders: 0 };
  const update = () => seen.ticks++;
  const render = () => seen.renders++;
  const loop = new GameLoop({ tickRate: 60, source: window, update, render }).start();
  return async (ms: number) => {
    const before = { ...seen, dropped: loop.logic.droppedTicks };
    await new Promise((resolve) => setTimeout(resolve, ms));
    await loop.stop();
    const dropped = loop.logic.droppedTicks - before.dropped;
    return { ticks: seen.ticks - before.ticks, renders: seen.renders - before.renders, dropped };
  };
}
