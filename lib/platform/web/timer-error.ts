import { type Battery, scope } from './globals';

/**
 * The most lateness that three things can add up to: rounding a delay up to a millisecond, a 1 ms
 * tick of the OS, and a clock with 1 ms steps.
 */
const USUAL_MS = 3;
/** The same with the 8 ms tick that Chromium asks of Windows while the machine is on battery. */
const ON_BATTERY_MS = 10;

/** How late this browser's timers can be with no other work in their way. */
export class TimerError {
  readonly #slowsOnBattery: boolean;
  /** A worker or an insecure page is never told of the battery, and so allows for the slow tick. */
  #battery: Battery | undefined;

  constructor(navigator = scope.navigator) {
    this.#slowsOnBattery = /Windows.*Chrome\//.test(navigator?.userAgent ?? '');
    if (!this.#slowsOnBattery) return;
    navigator?.getBattery?.().then(
      (battery) => {
        this.#battery = battery;
      },
      () => {},
    );
  }

  get mostMs(): number {
    return this.#slowsOnBattery && !this.#battery?.charging ? ON_BATTERY_MS : USUAL_MS;
  }
}
