import { checkBoolean, checkNumber, checkOptions, checkTime } from '../base/check';
import { rangeError } from '../base/errors';
import type { Clock } from '../wait/clock';
import { DerivedClock } from './derived-clock';
import { TimeMap } from './time-map';

export interface MediaClockOptions {
  /** The clock that it runs on. The default is the real one. */
  clock?: Clock | undefined;
  /** The time at which it starts. The default is 0. */
  time?: number | undefined;
  /** How many times as fast as its base it runs. The default is 1. */
  speed?: number | undefined;
  /** Starts it paused. The default is `false`. */
  paused?: boolean | undefined;
}

const MAX_SPEED = 1e6;

function checkSpeed(speed: number): number {
  if (speed === 0) throw rangeError('speed', 'above 0 (pause() stops the clock)', speed);
  return checkNumber('speed', speed, 1 / MAX_SPEED, MAX_SPEED);
}

/** The time of a song, a video or a replay: it can change speed, pause and seek. */
export class MediaClock extends DerivedClock {
  #speed: number;

  constructor(options: MediaClockOptions = {}) {
    checkOptions(options, ['clock', 'time', 'speed', 'paused']);
    const { clock, time = 0, speed = 1, paused = false } = options;
    super(clock);
    this.#speed = checkSpeed(speed);
    const rate = checkBoolean('paused', paused) ? 0 : speed;
    this.timeline.steer(new TimeMap(this.timeline.base.now(), checkTime('time', time), rate));
  }

  get [Symbol.toStringTag](): string {
    return 'MediaClock';
  }

  /**
   * How many times as fast as its base it runs. Setting it causes no jump, and does not end a
   * pause.
   */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = checkSpeed(speed);
    if (!this.paused) this.#runAt(speed);
  }

  get paused(): boolean {
    return this.timeline.map.rate === 0;
  }

  /** Stops the clock, and so every loop and sleep that runs on it. */
  pause(): void {
    this.#runAt(0);
  }

  resume(): void {
    this.#runAt(this.#speed);
  }

  /** Jumps to `time`. A paused clock stays paused. */
  seek(time: number): void {
    const { base, map } = this.timeline;
    this.timeline.jump(new TimeMap(base.now(), checkTime('time', time), map.rate));
  }

  #runAt(rate: number): void {
    const { base, map } = this.timeline;
    if (rate === map.rate) return;
    const now = base.now();
    this.timeline.steer(new TimeMap(now, map.fromBase(now), rate));
  }
}
