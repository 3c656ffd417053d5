// An emulator's main loop: in step with its sound card, with frame skip and fast-forward.

import { type Clock, type Frame, FrameLimiter, SyncedClock, sleep, systemClock } from 'frame-pacer';
import { SimulatedSoundCard } from './simulated-sound-card';

/** A Game Boy runs 4,194,304 cycles a second and 70,224 a frame: about 59.73 fps. */
export const CONSOLE_FPS = 4_194_304 / 70_224;
export const SAMPLE_RATE = 48_000;
/** The audio that should be left on the card at each deadline. A shorter stall is not heard. */
export const BUFFER_MS = 40;
/**
 * A card that holds this much has stopped playing, and more audio would only add delay. Keep it
 * below the clock's `jumpMs`: our readings move with the clock, so a jump could not correct them.
 */
const FULL_MS = 3 * BUFFER_MS;

export interface Machine {
  /** Reads the input, emulates one frame, and returns its audio. */
  runFrame(): Float32Array;
  draw(frame: Frame): void;
}

export interface SoundCard {
  queue(samples: Float32Array): void;
  queuedMs(): number;
}

export function runEmulator(machine: Machine, card: SoundCard, clock?: Clock) {
  const cardClock = new SyncedClock({ clock, aheadMs: BUFFER_MS });
  const limiter = new FrameLimiter({
    fps: CONSOLE_FPS,
    whenLate: 'catch-up',
    // Each frame starts as late as it can, so that it reads fresh input.
    leadMs: 'auto',
    clock: cardClock,
  });
  let drawnAt = -Infinity;

  function play(samples: Float32Array, frame: Frame): void {
    const queuedMs = card.queuedMs();
    // Dropped audio says nothing of the card's time, so the clock coasts meanwhile.
    if (queuedMs >= FULL_MS) return;
    if (queuedMs > 0) {
      // The queued audio ends where this frame's begins, which tells how far the card has played.
      cardClock.observe(frame.deadline - queuedMs);
    } else {
      // The card has run dry or is yet to start, so begin afresh, and forget any backlog.
      card.queue(new Float32Array((BUFFER_MS * SAMPLE_RATE) / 1000));
      limiter.reset();
    }
    card.queue(samples);
  }

  limiter.start((frame) => {
    const samples = machine.runFrame();
    if (limiter.fps === CONSOLE_FPS) play(samples, frame);
    // Every frame is emulated. Drawing gives way to a backlog, but not for so long that a slow
    // host shows nothing; and in fast-forward it stays near the console's rate.
    const gapMs = frame.behind > 0 ? 100 : limiter.fps > CONSOLE_FPS ? 1000 / CONSOLE_FPS : 0;
    if (frame.time - drawnAt < gapMs) return;
    drawnAt = frame.time;
    machine.draw(frame);
  });

  return {
    limiter,
    /** 1 is real time, and any other speed is silent. At `Infinity`, input still gets through. */
    setSpeed(speed: number): void {
      limiter.fps = CONSOLE_FPS * speed;
    },
  };
}

async function demonstrate(): Promise<void> {
  let frames = 0;
  let draws = 0;
  const audio = new Float32Array(Math.round(SAMPLE_RATE / CONSOLE_FPS));
  const runFrame = (): Float32Array => {
    frames += 1;
    return audio;
  };
  const card = new SimulatedSoundCard(systemClock, 1.001);
  const emulator = runEmulator({ runFrame, draw: () => draws++ }, card);
  for (const speed of [1, 4, Infinity, 1]) {
    frames = draws = 0;
    emulator.setSpeed(speed);
    await sleep(500);
    const queued = `${card.queuedMs().toFixed(0)} ms of audio queued`;
    console.log(`speed ${speed}: ${frames} frames and ${draws} draws in 0.5 s, ${queued}`);
  }
  await emulator.limiter.stop();
}

if (require.main === module) demonstrate();
