// Three loops draw the same scenes on a simulated 60 Hz display. Virtual time makes it exact.

import { DisplayPacer } from 'frame-pacer';
import { SimulatedDisplay, VirtualClock } from 'frame-pacer/testing';

const REFRESH_MS = 1000 / 60;
export const DURATION_MS = 12_000;
/** Smaller errors are floating-point rounding. */
const ROUNDING_MS = 1e-6;

interface Scene {
  /** How late the scheduler starts frame `n`. */
  hiccupMs(n: number): number;
  workMs(time: number): number;
}

export const SCENES = {
  '24.8 ms hiccups': {
    hiccupMs: (n) => (n % 30 === 29 ? 24.8 - REFRESH_MS : 0),
    workMs: () => 5,
  },
  'heavy, then light': {
    hiccupMs: () => 0,
    workMs: (time) => (time > 2000 && time < 7000 ? 22 : 5),
  },
} satisfies Record<string, Scene>;

/** Called at the start of each frame, to choose its step. */
type Loop = (now: number) => { id: number; stepMs: number; presentAt?: number };

export const LOOPS = {
  'measured delta': () => {
    let id = 0;
    let last = 0;
    return (now) => {
      const stepMs = now - last;
      last = now;
      return { id: ++id, stepMs };
    };
  },
  'fixed 16.67 ms': () => {
    let id = 0;
    return () => ({ id: ++id, stepMs: REFRESH_MS });
  },
  DisplayPacer: (screen) => {
    const pacer = new DisplayPacer({ refreshRate: 60 });
    return (now) => {
      for (const feedback of screen.poll()) pacer.presented(feedback);
      return pacer.schedule(now);
    };
  },
} satisfies Record<string, (screen: SimulatedDisplay) => Loop>;

export interface ShownFrame {
  at: number;
  stepMs: number;
  displayedMs: number;
  /** |step − displayed step|, judged by the display and not by the loop. */
  errorMs: number;
}

/** A frame starts when the one before it goes on screen, or if that one had a time, at that time. */
export function play(scene: Scene, makeLoop: (screen: SimulatedDisplay) => Loop): ShownFrame[] {
  const clock = new VirtualClock();
  const screen = new SimulatedDisplay({ clock, refreshRate: 60 });
  const loop = makeLoop(screen);
  const frames: ShownFrame[] = [];
  let lastAt = 0;
  while (lastAt < DURATION_MS - ROUNDING_MS) {
    clock.advance(scene.hiccupMs(frames.length));
    const frame = loop(clock.now());
    clock.advance(scene.workMs(clock.now()));
    const at = screen.present(frame);
    clock.sleepUntilSync(frame.presentAt ?? at);

    const displayedMs = at - lastAt;
    const errorMs = Math.abs(frame.stepMs - displayedMs);
    frames.push({
      at,
      stepMs: frame.stepMs,
      displayedMs,
      errorMs: errorMs < ROUNDING_MS ? 0 : errorMs,
    });
    lastAt = at;
  }
  // The first frame has none before it to move from.
  return frames.slice(1);
}
