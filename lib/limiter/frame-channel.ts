// What loops publish. Each call returns at once, and makes nothing, while nobody subscribes.

import { copyFrame, type ReleasedFrame } from '../core/frame';
import { host } from '../host';
import type { Timeline } from '../wait/timeline';

export const FRAME_CHANNEL = 'frame-pacer:frame';

/** What the `frame-pacer:frame` diagnostics channel gets after each frame. */
export interface FrameMessage {
  name: string | undefined;
  frame: ReleasedFrame;
  workMs: number;
}

/**
 * @internal The recorder's channel. The recorder may belong to another copy of the package, so the
 * number must rise whenever `LoopEvent` changes.
 */
export const LOOP_CHANNEL = 'frame-pacer:internal:1';

/** @internal One object for the life of a loop. */
export interface LoopIdentity {
  readonly name: string | undefined;
  readonly timeline: Timeline;
}

/** @internal `frame` is the loop's own, which it fills in at the release and then reuses. */
export type LoopEvent =
  | { stage: 'made' }
  | { stage: 'begin'; loop: LoopIdentity; frame: Readonly<ReleasedFrame>; blocking: boolean }
  | {
      stage: 'end';
      loop: LoopIdentity;
      frame: Readonly<ReleasedFrame>;
      workMs: number;
      spanMs: number;
      periodMs: number;
    };

const frames = host.channel(FRAME_CHANNEL);
const loops = host.channel(LOOP_CHANNEL);

/** @internal */
export function publishLoopMade(): void {
  if (loops.hasSubscribers) loops.publish({ stage: 'made' } satisfies LoopEvent);
}

/** @internal Comes before the spin. */
export function publishFrameBegin(
  loop: LoopIdentity,
  frame: Readonly<ReleasedFrame>,
  blocking: boolean,
): void {
  if (!loops.hasSubscribers) return;
  loops.publish({ stage: 'begin', loop, frame, blocking } satisfies LoopEvent);
}

/** @internal `spanMs` runs from the release until now, so it includes what follows `endWork()`. */
export function publishFrameEnd(
  loop: LoopIdentity,
  frame: Readonly<ReleasedFrame>,
  workMs: number,
  spanMs: number,
  periodMs: number,
): void {
  if (loops.hasSubscribers) {
    loops.publish({ stage: 'end', loop, frame, workMs, spanMs, periodMs } satisfies LoopEvent);
  }
  if (frames.hasSubscribers) {
    frames.publish({ name: loop.name, frame: copyFrame(frame), workMs } satisfies FrameMessage);
  }
}
