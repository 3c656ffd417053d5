import type { Rate } from '../core/rate';
import type { FixedTimestep } from '../timing/fixed-timestep';
import { FrameLimiter } from './frame-limiter';
import type { FrameLimiterOptions } from './limiter-options';

/**
 * @internal The limiter of a game loop. It never runs so slowly that it slows the logic, and it can
 * take its rate from the logic's until someone assigns one.
 */
export class RenderLimiter extends FrameLimiter {
  #followsTickRate: boolean;

  constructor(options: FrameLimiterOptions, logic: FixedTimestep, followsTickRate: boolean) {
    super(options);
    this.#followsTickRate = followsTickRate;
    // Lockstep ticks once a frame at most, whatever maxTicksPerFrame says.
    const ticks = logic.tiedTo === 'lockstep' ? 1 : undefined;
    const applyFloor = (): void => this.setFloor(logic.renderFloor(ticks));
    logic.onTimeScale = applyFloor;
    logic.onTickRate = (rate) => {
      if (this.#followsTickRate) super.fps = rate;
      applyFloor();
    };
    applyFloor();
  }

  override get fps(): number {
    return super.fps;
  }

  override set fps(rate: Rate) {
    super.fps = rate;
    this.#followsTickRate = false;
  }

  override get periodMs(): number {
    return super.periodMs;
  }

  override set periodMs(periodMs: number) {
    super.periodMs = periodMs;
    this.#followsTickRate = false;
  }
}
