import { type ErrorHandler, guardedCall } from '../base/guarded-call';
import { host } from '../platform/host';
import type { Frame } from '../schedule/frame';
import { FrameInFlight, loadTracking, startTracking } from './frame-in-flight';

/** A function that has returned a promise is expected to return another within this many frames. */
const EXPECTED_WITHIN_FRAMES = 100;

/**
 * Runs a callback that may return promises, one frame at a time. It runs each frame in an async
 * context, so that `stop()` can tell whether it was called from inside (see frame-in-flight.ts).
 * That slows every promise on the thread, so it ends once the callback has stopped returning them.
 */
export class AsyncFrames {
  /**
   * How many more frames go through `run` if none of them returns a promise. At 0 the `FrameLoop`
   * calls the callback directly, which is cheaper.
   */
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

  /** Runs one frame. Returns the clock's time, or nothing if the frame is async. */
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

  /** The loop has stopped. Tracking ends now, or when the frame in progress does. */
  close(): void {
    this.#closed = true;
    if (!this.#inFlight) this.#endTracking();
  }

  #endFrame(): number {
    this.#inFlight?.end();
    this.#inFlight = undefined;
    if (this.#closed || this.framesLeft === 0) this.#endTracking();
    return this.next();
  }

  #endTracking(): void {
    this.#stopTracking?.();
    this.#stopTracking = undefined;
  }
}
