import { wholePeriods } from '../../schedule/time';
import { conflictError } from '../../timing/fixed-timestep';
import { TickAccount, type TickSettings, type TiedTo } from '../../timing/tick-account';

/** Is told before and after each change of the rate, the time scale or `fastForward`. */
export interface RateWatcher {
  beforeChange(): void;
  afterChange(): void;
}

/**
 * A `TickAccount` with what only a `GameLoop` needs: rates that change between two frames, ticks
 * that go by an origin, and ticks that a frame was given but did not run.
 */
export class GameAccount extends TickAccount {
  /**
   * Steps that passed after the last frame and before a change of rate. The next frame adds them.
   */
  earlier = 0;
  /** The largest `reach` that was in force while those steps passed. */
  private earlierReach = 0;
  /** How much a display has delayed the next frame, to bring it into phase. */
  private delayMs = 0;
  private watcher: RateWatcher | undefined;

  tieTo(tiedTo: TiedTo): void {
    if (tiedTo && this.timeScale !== 1) throw conflictError('timeScale', tiedTo);
    this.tiedTo = tiedTo;
  }

  setJitter(ms: number): void {
    this.jitterMs = ms;
  }

  setDefaultCatchUp(ms: number): void {
    this.defaultCatchUpMs = ms;
    this.findReach();
  }

  override change(settings: Partial<TickSettings>): void {
    const { rate, timeScale, fastForward } = { ...this, ...settings };
    const isSame = rate.periodMs === this.rate.periodMs && timeScale === this.timeScale;
    if (isSame && fastForward === this.fastForward) return;
    this.watcher?.beforeChange();
    super.change(settings);
    this.watcher?.afterChange();
  }

  watch(watcher: RateWatcher): void {
    this.watcher = watcher;
  }

  /**
   * Counts time that has passed since the last frame at the present rate, which is about to change.
   */
  addEarlier(deltaMs: number): void {
    // Lockstep halts by itself while it waits, and makes up for that time.
    if (this.fastForward || (this.halted && this.tiedTo !== 'lockstep')) return;
    this.earlier += (deltaMs * this.timeScale) / this.rate.periodMs;
    if (this.earlier > 0) this.earlierReach = Math.max(this.earlierReach, this.reach);
  }

  /** Returns the steps that `addEarlier` has counted, and forgets them. */
  takeEarlier(): number {
    const { earlier } = this;
    this.earlier = this.earlierReach = 0;
    return earlier;
  }

  /** Like `advance`, for a frame that has `earlier` steps. */
  advanceAfterChange(deltaMs: number): number {
    const most = this.#mostAfterChange((deltaMs * this.timeScale) / this.rate.periodMs);
    if (!this.halted && !this.fastForward) this.owed += this.takeEarlier();
    return this.advance(deltaMs, most);
  }

  /** Like `advance`, for a caller that knows the ticks that are due, and the time left over. */
  advanceBy(deltaMs: number, due: number, leftMs: number): number {
    this.lastDeltaMs = deltaMs;
    let most = this.mostTicks;
    if (this.earlier > 0) {
      most = this.#mostAfterChange(deltaMs / this.rate.periodMs);
      this.takeEarlier();
    }
    if (this.delayMs > 0) most = this.wholeTicks(most + this.delayMs / this.rate.periodMs);
    this.delayMs = 0;
    if (this.halted) return 0;
    const ticks = Math.min(due, most);
    this.dropped += due - ticks;
    this.owed = leftMs / this.rate.periodMs;
    return ticks;
  }

  /** The next frame has been put off by `ms`. That is no stall, so its bound grows by as much. */
  allowForDelay(ms: number): void {
    this.delayMs = ms;
  }

  /** Takes back ticks that were handed out, for a later frame to run. */
  takeBack(ticks: number): void {
    this.owed += ticks;
  }

  /** Makes `frameStepMs()` treat a `step()` as a frame that lasted one tick. */
  stepByHand(): void {
    this.lastDeltaMs = this.rate.periodMs;
  }

  /** Gives up ticks that were handed out, but never ran. */
  drop(ticks: number): void {
    this.dropped += ticks;
  }

  /** Gives up the whole step that `advance` left owed, if it left one. */
  dropDebt(): void {
    const debt = wholePeriods(this.owed, this.rate.periodMs);
    this.owed -= debt;
    this.dropped += debt;
  }

  /**
   * The most ticks for the frame after a change of rate. The steps from before the change keep the
   * bound that they had then, so that the change itself drops nothing.
   */
  #mostAfterChange(steps: number): number {
    const before = Math.min(this.owed + this.earlier, this.earlierReach + 1);
    return this.wholeTicks(Math.max(this.reach, before + Math.min(steps, this.reach)));
  }
}
