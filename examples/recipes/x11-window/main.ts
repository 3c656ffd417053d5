// Moves a square across a window on $DISPLAY. Arguments: the seconds, and each frame's work in ms.

import { now, sleep, systemClock } from 'frame-pacer';
import { animate } from './animate';
import { openWindow } from './window';

async function main(seconds = 10, workMs = 3): Promise<void> {
  using window = await openWindow();
  const scene = (): void => {
    for (const end = now() + workMs; now() < end; );
  };
  const { display, loop } = animate(window, scene, systemClock);
  await using _running = loop;
  await sleep(seconds * 1000);
  console.log(JSON.stringify({ interval: display.interval, ...display.stats() }, null, 2));
}

main(...process.argv.slice(2).map(Number)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
