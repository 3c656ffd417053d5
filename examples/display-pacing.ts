// A scene turns heavy and then light, and the loop follows with 30 and then 60 even frames a second.
// A real host would present to its swap chain, and pass on the times that it reports.

import { DisplayPacer, GameLoop } from 'frame-pacer';
import { SimulatedDisplay, VirtualClock } from 'frame-pacer/testing';

async function main(): Promise<void> {
  const clock = new VirtualClock();
  const screen = new SimulatedDisplay({ clock, refreshRate: 60, origin: 4 });
  const display = new DisplayPacer({ refreshRate: 60 });
  const ship = { x: 0, speed: 0.1 };
  let drawnX = 0;
  let workMs = 0;

  const loop = new GameLoop({
    tickRate: 30,
    display,
    clock,
    update(stepMs) {
      ship.x += ship.speed * stepMs;
    },
    render(_alpha, _frame, present) {
      if (!present) return;
      for (const feedback of screen.poll()) display.presented(feedback);
      // The render tick: where the ship will be when this frame is on screen.
      drawnX = ship.x + ship.speed * present.renderTickMs;
      clock.advance(workMs);
      screen.present(present);
    },
  }).start();

  for (workMs of [5, 22, 5]) {
    await clock.runFor(3000);
    const fps = display.refreshRate / display.interval;
    console.log(`${workMs} ms of work: ${fps} fps, ship drawn at ${drawnX.toFixed(0)}`);
  }
  await loop.stop();
}

main();
