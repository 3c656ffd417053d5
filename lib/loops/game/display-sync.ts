import { checkMethods } from '../../base/check';
import type { Frame } from '../../schedule/frame';
import { ROUNDING_MS, roundingAt } from '../../schedule/time';
import type { DisplayPacer, ScheduledFrame } from '../../timing/display-pacer';
import type { FixedTimestep } from '../../timing/fixed-timestep';
import type { FrameLimiter } from '../frame-limiter';
import type { GameAccount } from './game-account';

/** When to show a frame, for a `GameLoop` that has a `display`. */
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
   * Schedules `frame` on the display. `resumed` says that a pause or a jump of the clock came
   * before it. Returns nothing if the display has no refresh free for the frame, as happens when
   * the ticks need a higher frame rate than the display's.
   */
  plan(frame: Frame, resumed: boolean): Present | undefined {
    const display = this.#display;
    const logic = this.#logic;
    const account = logic.account as GameAccount;
    const roundingMs = roundingAt(frame.deadline);
    if (resumed) {
      display.reset();
      this.#lastPresentAt = -Infinity;
    }
    this.#applyCap();

    const refreshMs = 1000 / display.refreshRate;
    if (this.#lastPresentAt > frame.deadline + refreshMs / 2) return undefined;
    const periodMs = 1000 / this.#limiter.effectiveFps;
    // Aim at the vblank nearest to the next deadline. A pause loses the phase, so after one, aim at
    // a vblank that leaves the frame a whole period. The very first frame sets the phase.
    const aim = frame.deadline + periodMs - (resumed ? 10 * roundingMs : refreshMs / 2);
    const earliest = frame.count === 1 ? frame.time : Math.max(frame.time, aim);
    const { id, presentAt, stepMs } = display.schedule(earliest);
    this.#lastPresentAt = presentAt;

    let aheadMs = presentAt - frame.deadline;
    // Frames can stay in phase with the display only if their period is a whole number of
    // refreshes.
    if (Math.abs(periodMs - Math.round(periodMs / refreshMs) * refreshMs) < ROUNDING_MS) {
      const driftMs = aheadMs - Math.max(periodMs, display.interval * refreshMs);
      if (Math.abs(driftMs) > roundingMs) this.#limiter.shift(driftMs);
      // The shift is left out of every step, so that it shows as no stutter. Only a game with an
      // origin sees it, because its ticks go by the clock's own time.
      if (account.tiedTo !== 'origin') aheadMs -= driftMs;
      else if (driftMs > roundingMs) account.allowForDelay(driftMs);
    }
    const renderTickMs = logic.alpha * logic.stepMs + aheadMs * logic.timeScale;
    return { id, presentAt, stepMs, renderTickMs };
  }

  /** Schedules the frame of a `step()`, which has no frame before it to keep in phase with. */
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
