import { onTestFinished } from 'vitest';
import { GameLoop } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';

/** Starts a loop that records each rendered frame, with the ticks that ran before it. */
export function setUp({ clock = new VirtualClock(), update, render, ...options }) {
  const frames = [];
  let lastTick = 0;
  const loop = new GameLoop({
    ...options,
    clock: clock ?? undefined,
    update: update ?? (() => {}),
    render(alpha, frame, present) {
      frames.push({ ...frame, alpha, present, tick: loop.tick, ticks: loop.tick - lastTick });
      lastTick = loop.tick;
      return render?.(alpha, frame, present);
    },
  }).start();
  onTestFinished(() => loop[Symbol.dispose]());
  return { clock, loop, frames };
}

export const column = (frames, name) => frames.map((frame) => frame[name]);
