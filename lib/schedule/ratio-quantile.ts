/** Each bucket's upper edge is 2% above the one before. They cover ratios from 0.28 to 46. */
const LOG_STEP = 0.02;
const BUCKETS = 256;
const BUCKET_OF_ONE = 64;
/** The counts are halved once they are enough for this many ratios to lie above the quantile. */
const TAIL_SAMPLES = 20;
const MIN_HISTORY = 400;

/**
 * The ratio that only a given share of recent ratios exceed, from a histogram that forgets
 * slowly. Its memory is the same however small the share is.
 */
export class RatioQuantile {
  readonly #share: number;
  readonly #counts = new Float32Array(BUCKETS);
  #count = 0;
  /** The bucket that holds the quantile, and the count in the buckets above it. */
  #bucket = BUCKET_OF_ONE;
  #above = 0;

  constructor(share: number) {
    this.#share = share;
  }

  get count(): number {
    return this.#count;
  }

  /** The quantile. It has a meaning only once `count` is above 2. */
  get value(): number {
    const log = (this.#bucket - BUCKET_OF_ONE) * LOG_STEP;
    // Until there are enough ratios to show so small a share, the bucket is that of the second
    // largest ratio, which about 2 in `count` reach. We extrapolate from there, assuming that the
    // tail follows a power law.
    const stretch = Math.log(this.#share) / Math.log(2 / this.#count);
    return Math.exp(log > 0 && stretch > 1 ? log * stretch : log);
  }

  add(ratio: number): void {
    const exact = BUCKET_OF_ONE + Math.ceil(Math.log(ratio) / LOG_STEP);
    const bucket = Math.min(Math.max(exact, 0), BUCKETS - 1);
    this.#counts[bucket] = this.#countIn(bucket) + 1;
    this.#count += 1;
    if (bucket > this.#bucket) this.#above += 1;
    if (this.#count > Math.max(MIN_HISTORY, TAIL_SAMPLES / this.#share)) this.#halve();

    // The largest ratio is always left out, so that one alone changes nothing.
    const allowed = Math.max(1, this.#share * this.#count - 1);
    while (this.#above > allowed) this.#above -= this.#countIn(++this.#bucket);
    while (this.#bucket > 0 && this.#above + this.#countIn(this.#bucket) <= allowed) {
      this.#above += this.#countIn(this.#bucket--);
    }
  }

  #halve(): void {
    this.#count /= 2;
    this.#above = 0;
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      this.#counts[bucket] = this.#countIn(bucket) / 2;
      if (bucket > this.#bucket) this.#above += this.#countIn(bucket);
    }
  }

  #countIn(bucket: number): number {
    return this.#counts[bucket] as number;
  }
}
