import { checkMethods } from '../../base/check';
import type { Frame } from '../../schedule/frame';
import { ROUNDING_MS, roundingAt } from '../../schedule/time';
import type { DisplayPacer, ScheduledFrame } from '../../timing/display-pacer';
import type { FixedTimestep } from '../../timing/fixed-timestep';
import type { FrameLimiter } from '../frame-limiter';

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
  readonly #logic: FixedTimestep;
  #capFps = 0;
  #lastPresentAt = -Infinity;

  constructor(display: DisplayPacer, limiter: FrameLimiter, logic: FixedTimestep) {
    this.#display = display;
    this.#limiter = limiter;
    this.#logic = logic;
    this.#applyCap();
  }

  /**
   * Schedules `frame`, which is `resumed` if a pause or a jump came before it. Returns nothing for
   * a frame that the display has no room for, as when the render floor is above its rate.
   */
  plan(frame: Frame, resumed: boolean): Present | undefined {
    const display = this.#display;
    const logic = this.#logic;
    const roundingMs = roundingAt(frame.deadline);
    if (resumed) {
      display.reset();
      this.#lastPresentAt = -Infinity;
    }
    this.#applyCap();

    const refreshMs = 1000 / display.refreshRate;
    if (this.#lastPresentAt > frame.deadline + refreshMs / 2) return undefined;
    const periodMs = 1000 / this.#limiter.effectiveFps;
    // Aim at the vblank nearest to the next deadline, or after a pause, which loses the phase, at
    // one that leaves a whole period. The first frame of all sets the phase.
    const aim = frame.deadline + periodMs - (resumed ? 10 * roundingMs : refreshMs / 2);
    const earliest = frame.count === 1 ? frame.time : Math.max(frame.time, aim);
    const { id, presentAt, stepMs } = display.schedule(earliest);
    this.#lastPresentAt = presentAt;

    let aheadMs = presentAt - frame.deadline;
    // A period that is not whole refreshes has no phase to keep.
    if (Math.abs(periodMs - Math.round(periodMs / refreshMs) * refreshMs) < ROUNDING_MS) {
      const driftMs = aheadMs - Math.max(periodMs, display.interval * refreshMs);
      if (Math.abs(driftMs) > roundingMs) this.#limiter.shift(driftMs);
      // The shift is in no step, so only ticks that go by the clock's own time see it.
      if (logic.account.tiedTo !== 'origin') aheadMs -= driftMs;
    }
    const renderTickMs = logic.alpha * logic.stepMs + aheadMs * logic.timeScale;
    return { id, presentAt, stepMs, renderTickMs };
  }

  /** Schedules a frame of a paused loop, which has no other to keep step with. */
  planAlone(frame: Frame): Present {
    const { alpha, stepMs: tickMs } = this.#logic;
    this.#display.reset();
    const { id, presentAt, stepMs } = this.#display.schedule(frame.time);
    return { id, presentAt, stepMs, renderTickMs: alpha * tickMs };
  }

  #applyCap(): void {
    const fps = this.#display.refreshRate / this.#display.interval;
    if (fps !== this.#capFps) this.#limiter.setCap('display', fps);
    this.#capFps = fps;
  }
}
