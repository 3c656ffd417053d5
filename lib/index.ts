export type { ErrorCode } from './base/errors';
export * from './clocks';
export {
  CatchUpPacer,
  type CatchUpPacerOptions,
  type FlipMode,
  type PacedFrame,
} from './loops/catch-up-pacer';
export type { FrameMessage } from './loops/frame-channel';
export { FrameLimiter, type LimiterState, type ResumeOptions } from './loops/frame-limiter';
export type { Present } from './loops/game/display-sync';
export { GameLoop, type GameLoopCounts } from './loops/game/game-loop';
export type { GameLoopOptions } from './loops/game/game-options';
export type { FrameCallback, FrameLimiterOptions } from './loops/limiter-options';
export * from './loops/pace';
export { setAddonPath } from './platform/backend';
export type { BackendInfo, PriorityResult, ThreadPriority } from './platform/backend-types';
export type { MissCause, RecordedFrame } from './schedule/frame';
export type { LatePolicy } from './schedule/frame-schedule';
export type { Counts } from './stats/stats';
// Named here because the declaration bundler forgets that `export *` passes on only its type.
export type { AnimationFrameLimiter } from './timing';
export * from './timing';
export type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from './wait/clock';
export { type BetweenFramesOptions, betweenFrames } from './wait/jobs/between-frames';
export {
  backendInfo,
  now,
  setSpinBudget,
  setThreadPriority,
  systemClock,
} from './wait/real-clock';
export {
  type SleepOptions,
  type SleepSyncOptions,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
} from './wait/sleep';
