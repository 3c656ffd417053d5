import { createHash } from 'node:crypto';
import { seeded } from './random';

/** Random numbers that are the same for the same seed. */
export class Noise {
  /** From 0 up to 1. */
  readonly uniform: () => number;

  constructor(seed: number) {
    // The generator is linear: unless seeds are hashed, a run repeats the rare events of another.
    const hash = createHash('sha256').update(String(seed)).digest().readUInt32LE();
    this.uniform = seeded(1 + (hash >>> 2));
  }

  chance(share: number): boolean {
    return this.uniform() < share;
  }

  exponential(mean: number): number {
    return -mean * Math.log(1 - this.uniform());
  }

  logNormal(median: number, sigma: number): number {
    const normal = Math.sqrt(this.exponential(2)) * Math.cos(2 * Math.PI * this.uniform());
    return median * Math.exp(sigma * normal);
  }
}
