import type { ReleasedFrame } from '../core/frame';

export const FRAME_CHANNEL = 'frame-pacer:frame';

/** What the `frame-pacer:frame` diagnostics channel gets after each frame. */
export interface FrameMessage {
  name: string | undefined;
  frame: ReleasedFrame;
  workMs: number;
}
