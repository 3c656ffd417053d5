import { type ErrorHandler, guardedCall } from '../base/guarded-call';
import { host } from '../platform/host';
import type { Frame } from '../schedule/frame';
import { FrameInFlight, loadTracking, startTracking } from './frame-in-flight';

/** A function that has returned a promise is expected to return another within this many frames. */
const EXPECTED_WITHIN_FRAMES = 100;

/**
 * Runs a callback that may return promises, one frame at a time. Tracking those frames has a cost
 * for the whole thread, so it ends when the callback turns out not to return any.
 */
export class AsyncFrames {
  /** How many more frames it runs if none returns a promise. At 0, the loop calls back by itself. */
  framesLeft = 1;

  #stopTracking: (() => void) | undefined;
  #closed = false;
  #inFlight: FrameInFlight | undefined;

  /** `next` ends a frame, and returns the time. */
  constructor(
    private readonly callback: (frame: Frame) => unknown,
    private readonly fail: ErrorHandler<Frame>,
    private readonly next: () => number,
  ) {
    loadTracking();
  }

  /** Returns the time if the frame is over. */
  run(frame: Frame): number | undefined {
    this.#stopTracking ??= startTracking();
    const inFlight = new FrameInFlight();
    this.#inFlight = inFlight;
    const pending = guardedCall(() => inFlight.track(this.callback, frame), frame, this.fail);
    if (pending) return void this.await(pending);
    if (!host.tracksEveryFrame) this.framesLeft -= 1;
    return this.#endFrame();
  }

  /** Ends the frame when `pending` resolves. */
  await(pending: Promise<unknown>): void {
    this.framesLeft = EXPECTED_WITHIN_FRAMES;
    this.#inFlight ??= new FrameInFlight();
    this.#inFlight.follow(pending, () => void this.#endFrame());
  }

  drain(): Promise<void> | undefined {
    return this.#inFlight?.drain();
  }

  /** No frame will follow. */
  close(): void {
    this.#closed = true;
    if (!this.#inFlight) this.#rest();
  }

  #endFrame(): number {
    this.#inFlight?.end();
    this.#inFlight = undefined;
    if (this.#closed || this.framesLeft === 0) this.#rest();
    return this.next();
  }

  #rest(): void {
    this.#stopTracking?.();
    this.#stopTracking = undefined;
  }
}
