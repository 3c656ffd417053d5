export type { Frame } from '../core/frame';
export type { Stats } from '../core/frame-log';
export { FrameStats, type FrameStatsOptions } from '../core/frame-stats';
export type { Rate } from '../core/rate';
export type { Summary } from '../core/summary';
