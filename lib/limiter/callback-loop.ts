import type { ReleasedFrame } from '../core/frame';
import { type ErrorHandler, guardedCall, isAsyncFunction } from '../core/guarded-call';
import { host } from '../host';
import type { FrameReceiver, FrameSource } from './frame-source';
import { beginTracking, endTracking, FrameInFlight } from './frames-in-flight';

type Callback = (frame: ReleasedFrame) => unknown;

/** Runs the callback of `start()`: in the caller's async context, one frame at a time. */
export class CallbackLoop implements FrameReceiver {
  private readonly callback: Callback;
  private readonly source: FrameSource;
  private readonly fail: ErrorHandler<ReleasedFrame>;
  private readonly scope = host.captureScope('FrameLimiter');
  /** Whether the callback is known to return promises. Only then are its frames tracked. */
  private returnsPromises: boolean;
  private tracking = false;
  private inFlight: FrameInFlight | undefined;

  constructor(callback: Callback, source: FrameSource, fail: ErrorHandler<ReleasedFrame>) {
    this.callback = callback;
    this.source = source;
    this.fail = fail;
    this.returnsPromises = isAsyncFunction(callback);
  }

  receive(frame: ReleasedFrame): boolean {
    return this.scope.runInAsyncScope(this.run, this, frame);
  }

  /** The source has closed. */
  close(): void {
    if (!this.tracking || this.inFlight) return;
    this.tracking = false;
    endTracking();
  }

  /** Resolves once the frame in flight is done, or at once for a caller that the frame waits for. */
  drain(): Promise<void> {
    return this.inFlight?.drain() ?? Promise.resolve();
  }

  private run(frame: ReleasedFrame): boolean {
    const callback = this.returnsPromises ? this.tracked() : this.callback;
    const pending = guardedCall(callback, frame, this.fail);
    if (pending) this.await(pending);
    else this.endFrame();
    return !pending;
  }

  private tracked(): Callback {
    if (!this.tracking) beginTracking();
    this.tracking = true;
    const inFlight = new FrameInFlight();
    this.inFlight = inFlight;
    return (frame) => inFlight.track(this.callback, frame);
  }

  private await(pending: Promise<unknown>): void {
    this.returnsPromises = true;
    this.inFlight ??= new FrameInFlight();
    this.inFlight.done = pending.then(() => this.endFrame());
  }

  private endFrame(): void {
    this.inFlight?.end();
    this.inFlight = undefined;
    this.source.request(this);
    if (this.tracking && this.source.closed) this.close();
  }
}
