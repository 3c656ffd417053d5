export { setAddonPath } from './backend';
export type { ErrorCode } from './checks/errors';
export * from './clocks';
export * from './items';
export {
  CatchUpPacer,
  type CatchUpPacerOptions,
  type FlipMode,
  type PacedFrame,
} from './limiter/catch-up-pacer';
export type { Present } from './limiter/display-sync';
export type { FrameMessage } from './limiter/frame-channel';
export { FrameLimiter, type LimiterState, type ResumeOptions } from './limiter/frame-limiter';
export { GameLoop, type GameLoopCounts, type GameLoopOptions } from './limiter/game-loop';
export type { FrameCallback, FrameLimiterOptions } from './limiter/limiter-options';
export type { MissCause, RecordedFrame } from './schedule/frame';
export type { LatePolicy } from './schedule/frame-schedule';
export type { Counts } from './stats/stats';
export { type BetweenFramesOptions, betweenFrames } from './thread/between-frames';
export {
  backendInfo,
  now,
  setSpinBudget,
  setThreadPriority,
  systemClock,
} from './thread/real-clock';
export {
  type SleepOptions,
  type SleepSyncOptions,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
} from './thread/sleep';
// Named here because the declaration bundler forgets that `export *` passes on only its type.
export type { AnimationFrameLimiter } from './timing';
export * from './timing';
export type { BackendInfo, PriorityResult, ThreadPriority } from './wait/backend';
export type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from './wait/clock';
