// An emulator's main loop: the console's exact rate, frame skip, and fast-forward.

import { type Clock, FrameLimiter, sleep } from 'frame-pacer';

/** A Game Boy runs 4,194,304 cycles a second and 70,224 a frame: about 59.73 fps. */
const CONSOLE_FPS = 4_194_304 / 70_224;

export interface Machine {
  runFrame(): void;
  draw(): void;
}

export function runEmulator(machine: Machine, clock?: Clock) {
  const limiter = new FrameLimiter({ fps: CONSOLE_FPS, whenLate: 'catch-up', clock });
  let drawnAt = -Infinity;

  limiter.start((frame) => {
    machine.runFrame();
    // Every frame is emulated. Drawing gives way to a backlog, but not for so long that a slow
    // host shows nothing; and in fast-forward it stays near the console's rate.
    const gapMs = frame.behind > 0 ? 100 : limiter.fps > CONSOLE_FPS ? 1000 / CONSOLE_FPS : 0;
    if (frame.time - drawnAt < gapMs) return;
    drawnAt = frame.time;
    machine.draw();
  });

  return {
    /** 1 is real time. `Infinity` is as fast as the host can go, and input still gets through. */
    setSpeed(speed: number): void {
      limiter.fps = CONSOLE_FPS * speed;
    },
    stop: () => limiter.stop(),
  };
}

async function demonstrate(): Promise<void> {
  let frames = 0;
  let draws = 0;
  const emulator = runEmulator({ runFrame: () => frames++, draw: () => draws++ });
  for (const speed of [1, 4, Infinity, 1]) {
    frames = draws = 0;
    emulator.setSpeed(speed);
    await sleep(500);
    console.log(`speed ${speed}: ${frames} frames and ${draws} draws in 0.5 s`);
  }
  await emulator.stop();
}

if (require.main === module) demonstrate();
