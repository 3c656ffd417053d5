// Stands in for a sound card: it plays by its own crystal, and takes audio a block at a time.

import type { Clock } from 'frame-pacer';

/** 512 samples at 48 kHz. */
const BLOCK_MS = 512 / 48;

export class SimulatedSoundCard {
  /** How often it has run out of audio. */
  underruns = 0;
  readonly #clock: Clock;
  readonly #speed: number;
  #queuedMs = 0;
  /** When it last took a block, by its own crystal. */
  #blockAt: number;

  /** A `speed` of 1.001 is a crystal that is 0.1% fast. */
  constructor(clock: Clock, speed: number) {
    this.#clock = clock;
    this.#speed = speed;
    this.#blockAt = clock.now() * speed;
  }

  queue(samples: Float32Array): void {
    this.#queuedMs = this.queuedMs() + samples.length / 48;
  }

  /** What a real card reports. It falls only as each block ends. */
  queuedMs(): number {
    const blocks = Math.floor(this.#sinceBlockMs() / BLOCK_MS);
    if (blocks <= 0) return this.#queuedMs;
    if (this.#queuedMs > 0 && this.#queuedMs <= blocks * BLOCK_MS) this.underruns += 1;
    this.#blockAt += blocks * BLOCK_MS;
    this.#queuedMs = Math.max(0, this.#queuedMs - blocks * BLOCK_MS);
    return this.#queuedMs;
  }

  /** The audio that is really left, which a real card does not tell. */
  exactlyQueuedMs(): number {
    return Math.max(0, this.queuedMs() - this.#sinceBlockMs());
  }

  #sinceBlockMs(): number {
    return this.#clock.now() * this.#speed - this.#blockAt;
  }
}
