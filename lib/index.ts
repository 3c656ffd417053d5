import { provideDefaultClock } from './core/clock';
import { systemClock } from './thread';

provideDefaultClock(systemClock);

export { setAddonPath } from './backend/addon';
export type { Clock, SpinMs, WaitHandle, WaitOptions, WaitReport } from './core/clock';
export type { LatePolicy } from './core/frame-schedule';
export type { FrameCallback } from './limiter/callback-loop';
export {
  CatchUpPacer,
  type CatchUpPacerOptions,
  type FlipMode,
  type PacedFrame,
} from './limiter/catch-up-pacer';
export type { Present } from './limiter/display-sync';
export { FrameLimiter, type LimiterState, type ResumeOptions } from './limiter/frame-limiter';
export { GameLoop, type GameLoopOptions } from './limiter/game-loop';
export type { FrameLimiterOptions } from './limiter/limiter-options';
export {
  type SleepOptions,
  type SleepSyncOptions,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
} from './limiter/sleep';
export { backendInfo, now, setSpinBudget, setThreadPriority } from './thread';
export * from './timing';
export type { BackendInfo, ThreadPriority } from './wait/backend';
export type { PriorityResult } from './wait/system-clock';
