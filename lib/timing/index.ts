export type { Frame } from '../schedule/frame';
export type { Rate } from '../schedule/rate';
export { FrameStats, type FrameStatsOptions } from '../stats/frame-stats';
export type { Counts, Stats } from '../stats/stats';
export type { Summary } from '../stats/summary';
export {
  type AnimationFrameLimiter,
  type AnimationFrameOptions,
  limitAnimationFrames,
} from './animation-frames';
export type { AnimationFrameSource } from './animation-source';
export { crossedFrames } from './crossed-frames';
export { DeltaSmoother, type DeltaSmootherOptions } from './delta-smoother';
export {
  DisplayPacer,
  type DisplayPacerOptions,
  type DisplayStats,
  type PresentFeedback,
  type ScheduledFrame,
} from './display-pacer';
export { FixedTimestep, type FixedTimestepOptions, type FrameStepOptions } from './fixed-timestep';
export { FrameScaler, type FrameScalerOptions } from './frame-scaler';
export { type GameMode, resolveTickRate, scaleFrames } from './tick-rates';
