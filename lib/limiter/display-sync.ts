import { checkMethods } from '../core/check';
import type { Frame } from '../core/frame';
import type { DisplayPacer, ScheduledFrame } from '../timing/display-pacer';
import { ROUNDING_MS } from '../timing/time';
import type { FrameLimiter } from './frame-limiter';

export interface Present extends ScheduledFrame {
  /** How far past the last logic tick to advance the render-only state. */
  renderTickMs: number;
}

export function checkDisplay(display: DisplayPacer): DisplayPacer {
  return checkMethods('display', display, 'a DisplayPacer', ['schedule', 'reset']);
}

/**
 * Makes a limiter start each frame as the one before it goes on screen, which leaves the frame its
 * whole interval to work in.
 */
export class DisplaySync {
  readonly #display: DisplayPacer;
  readonly #limiter: FrameLimiter;
  #capFps = 0;
  #lastTime = NaN;
  #lastPresentAt = -Infinity;

  constructor(display: DisplayPacer, limiter: FrameLimiter) {
    this.#display = display;
    this.#limiter = limiter;
    this.#applyCap();
  }

  /**
   * Schedules `frame`, whose deadline is `sinceTickMs` past the last logic tick. Returns nothing
   * for a frame that the display has no room for, as when the render floor is above its rate.
   */
  plan(frame: Frame, sinceTickMs: number): Present | undefined {
    const display = this.#display;
    // Only a pause or a reset leaves time out of a delta.
    const resumed = frame.time - frame.deltaMs > this.#lastTime + ROUNDING_MS;
    if (resumed) display.reset();
    this.#lastTime = frame.time;
    this.#applyCap();

    const refreshMs = 1000 / display.refreshRate;
    if (this.#lastPresentAt > frame.deadline + refreshMs / 2) return undefined;
    const periodMs = 1000 / this.#limiter.effectiveFps;
    // Aim at the vblank nearest to the next deadline, or after a pause, which loses the phase, at
    // one that leaves a whole period. The first frame of all sets the phase.
    const aim = frame.deadline + periodMs - (resumed ? 10 * ROUNDING_MS : refreshMs / 2);
    const earliest = frame.count === 1 ? frame.time : Math.max(frame.time, aim);
    const { id, presentAt, stepMs } = display.schedule(earliest);
    this.#lastPresentAt = presentAt;

    let leadMs = presentAt - frame.deadline;
    // A period that is not whole refreshes has no phase to keep.
    if (Math.abs(periodMs - Math.round(periodMs / refreshMs) * refreshMs) < ROUNDING_MS) {
      const driftMs = leadMs - Math.max(periodMs, display.interval * refreshMs);
      if (Math.abs(driftMs) > ROUNDING_MS) this.#limiter.shift(driftMs);
      leadMs -= driftMs;
    }
    return { id, presentAt, stepMs, renderTickMs: sinceTickMs + leadMs };
  }

  #applyCap(): void {
    const fps = this.#display.refreshRate / this.#display.interval;
    if (fps !== this.#capFps) this.#limiter.setCap('display', fps);
    this.#capFps = fps;
  }
}
