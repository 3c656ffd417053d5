import { RatioQuantile } from './ratio-quantile';

/**
 * This is added to every duration before two are compared, because the noise of a wake does not
 * scale with the work.
 */
const PADDING_MS = 0.5;
/** The level is a moving average over about this many frames. */
const LEVEL_FRAMES = 40;
/**
 * A frame counts towards the level as at most this many times the level, so that one spike moves it
 * little.
 */
const LEVEL_CLIP = 1.5;
/**
 * If a run of overruns is less likely than this to be chance, the work has become heavier, and the
 * level rises at once.
 */
const CHANCE = 1e-5;
/**
 * Two such rises within this many frames mean that the work comes in bursts, which the headroom
 * must then cover.
 */
const BURST_FRAMES = 600;
/** The headroom until there are `FIRST_FRAMES` to learn it from. */
const FIRST_HEADROOM = 1.5;
const FIRST_FRAMES = 20;

/**
 * Works out the lead for `leadMs: 'auto'`, as a level times a headroom.
 *
 * The level is what frames need at present. It follows a change of scene, meaning a lasting change
 * in the work, within a second or two. The headroom is the multiple of the level that only
 * `missRate` of the frames exceed. That takes many frames to learn, so it is kept from scene to
 * scene.
 */
export class LeadEstimator {
  readonly #headroom: RatioQuantile;
  readonly #runForRise: number;
  /** The padded needs of the latest frames, while every one of them has overrun. */
  readonly #run: number[] = [];
  #level = 0;
  #framesInScene = 0;
  #framesSinceRise = BURST_FRAMES;
  #leadMs = 0;

  constructor(missRate: number) {
    this.#headroom = new RatioQuantile(missRate);
    this.#runForRise = Math.max(2, Math.ceil(Math.log(CHANCE) / Math.log(missRate)));
  }

  /** It is 0 until a frame has been recorded, and may be longer than a period. */
  get leadMs(): number {
    return this.#leadMs;
  }

  /** `neededMs` is from a frame's planned start to the end of its work. */
  record(neededMs: number): void {
    const need = Math.max(0, neededMs) + PADDING_MS;
    this.#framesSinceRise += 1;
    if (this.#framesInScene === 0) {
      this.#startScene(need);
    } else if (neededMs <= this.#leadMs) {
      this.#learnRun();
      this.#learn(need);
    } else if (this.#run.push(need) >= this.#runForRise) {
      this.#rise();
    }
    const headroom = this.#headroom.count < FIRST_FRAMES ? FIRST_HEADROOM : this.#headroom.value;
    this.#leadMs = Math.max(0, this.#level * headroom - PADDING_MS);
  }

  #rise(): void {
    const level = Math.min(...this.#run);
    // A single change of scene says nothing about the headroom that the new scene needs.
    if (this.#framesSinceRise < BURST_FRAMES) this.#learnRun();
    this.#run.length = 0;
    this.#framesSinceRise = 0;
    this.#startScene(level);
  }

  #startScene(level: number): void {
    this.#level = level;
    this.#framesInScene = 1;
  }

  #learnRun(): void {
    while (this.#run.length > 0) this.#learn(this.#run.pop() as number);
  }

  #learn(need: number): void {
    this.#headroom.add(need / this.#level);
    this.#framesInScene += 1;
    const change = Math.min(need, LEVEL_CLIP * this.#level) - this.#level;
    this.#level += change / Math.min(this.#framesInScene, LEVEL_FRAMES);
  }
}
