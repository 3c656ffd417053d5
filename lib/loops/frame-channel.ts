// The two diagnostics channels on which loops report their frames: a public one for users' metrics,
// and an internal one for the recorder.

import { host } from '../platform/host';
import { copyFrame, type Frame, type FrameRecord } from '../schedule/frame';
import type { Timeline } from '../wait/timeline';

export const FRAME_CHANNEL = 'frame-pacer:frame';

/** What the `frame-pacer:frame` diagnostics channel gets after each frame. */
export interface FrameMessage {
  name: string | undefined;
  frame: Frame;
  /** How long the frame's work took. It is 0 if the clock jumped meanwhile. */
  workMs: number;
}

/**
 * @internal The recorder's channel. The recorder may belong to another copy of the package, so the
 * number must rise whenever `LoopEvent` changes by more than a new optional member.
 */
export const LOOP_CHANNEL = 'frame-pacer:internal:1';

/** @internal Identifies a loop to the recorder. Each loop keeps the same object for life. */
export interface LoopIdentity {
  readonly name: string | undefined;
  readonly timeline: Timeline;
  /** The `GameLoop` that these are the frames of. */
  game?: {
    readonly tick: number;
    readonly ticksRun: number;
    readonly logic: { readonly droppedTicks: number };
  };
}

/**
 * @internal `begin` is published before the spin, so its `frame` does not have its time yet. The
 * loop fills that in when the frame starts, and reuses the object after `end`.
 */
export type LoopEvent =
  | { stage: 'made' }
  | {
      stage: 'begin';
      loop: LoopIdentity;
      frame: Readonly<Frame>;
      blocking: boolean;
      hasCallback?: boolean;
    }
  | {
      stage: 'end';
      loop: LoopIdentity;
      frame: Readonly<Frame>;
      workMs: number;
      spanMs: number;
      periodMs: number;
    };

/** @internal */
export const frameChannel = host.channel(FRAME_CHANNEL);
/** @internal */
export const loopChannel = host.channel(LOOP_CHANNEL);

/** @internal `spanMs` runs from the release until now, so it includes what follows `endWork()`. */
export function publishFrameEnd(
  loop: LoopIdentity,
  frame: Readonly<FrameRecord>,
  spanMs: number,
  periodMs: number,
): void {
  // Work that could not be timed is NaN. Subscribers get 0, because Node's histograms throw on NaN.
  const workMs = frame.workMs || 0;
  if (loopChannel.hasSubscribers) {
    loopChannel.publish({
      stage: 'end',
      loop,
      frame,
      workMs,
      spanMs,
      periodMs,
    } satisfies LoopEvent);
  }
  if (frameChannel.hasSubscribers) {
    const message: FrameMessage = { name: loop.name, frame: copyFrame(frame), workMs };
    frameChannel.publish(message);
  }
}
