// The types of 94ce596, written out. This compiles as long as today's declarations accept
// all that those accepted, and give all that those gave. Methods are written as properties,
// because TypeScript checks the parameters of those strictly.

import type * as pacer from 'frame-pacer';
import type * as testing from 'frame-pacer/testing';
import type * as timing from 'frame-pacer/timing';
import type { Allows, Gives, Takes } from '../checks';

type Rate = number | string;
type SpinMs = number | 'auto';
type Priority = 'normal' | 'high' | 'realtime';
type State = 'idle' | 'running' | 'paused' | 'stopped';
type FlipMode = 0 | 1 | 2 | 3 | 4;
type GameMode = 'campaign' | 'challenge' | 'skirmish' | 'multiplayer';
type Numbers<Key extends string> = Record<Key, number>;

type Frame = Numbers<
  | 'slot'
  | 'count'
  | 'deadline'
  | 'time'
  | 'deltaMs'
  | 'stepMs'
  | 'latenessMs'
  | 'skipped'
  | 'behind'
>;
type Summary = Numbers<'mean' | 'p50' | 'p90' | 'p99' | 'p999' | 'max'>;
type ScheduledFrame = Numbers<'id' | 'presentAt' | 'stepMs'>;
type Present = ScheduledFrame & { renderTickMs: number };
type PresentFeedback = Numbers<'id' | 'at' | 'readyAt'>;
type PacedFrame = Numbers<'durationMs' | 'syncInterval' | 'gameDeltaMs'> & { late: boolean };
type PriorityResult = { requested: Priority; granted: Priority; reason: string | null };
type WaitReport = { readonly spunMs: number; readonly blocked: boolean };
type WaitHandle = Record<'cancel' | 'ref' | 'unref', () => void>;
type WaitOptions = { readonly spinMs?: SpinMs };

interface CommonStats extends Record<'fps' | 'low1Fps' | 'lowPoint1Fps', number | null> {
  frames: number;
  frameTimeMs: Summary | null;
  latenessMs: Summary | null;
}
interface Stats extends CommonStats {
  skipped: number;
  misses: Numbers<'overrun' | 'blocked' | 'wake'>;
  spinShare: number | null;
  jitterMs: Summary | null;
}
interface DisplayStats extends CommonStats {
  late: number;
  animationErrorMs: Summary | null;
}
interface BackendInfo extends Record<'backend' | 'clock' | 'timer' | 'waker' | 'spin', string> {
  resolutionMs: number;
  addonPath: string | null;
  fallbackReason: string | null;
}
interface Clock {
  now: () => number;
  // biome-ignore lint/suspicious/noConfusingVoidType: a clock with nothing to report returns nothing
  sleepUntilSync: (deadline: number, options?: WaitOptions) => WaitReport | void;
  schedule: (
    deadline: number,
    callback: (report?: WaitReport) => void,
    options?: WaitOptions,
  ) => WaitHandle;
}

type OnError = (error: unknown, frame: Frame) => void;
type SleepSyncOptions = { spinMs?: SpinMs; clock?: Clock };
type SleepOptions = SleepSyncOptions & { signal?: AbortSignal };
type LoopOptions = SleepOptions & { fps?: Rate; statsWindow?: number; onError?: OnError };
type ResumeOptions = { keepGrid?: boolean };
type FixedTimestepOptions = { tickRate?: Rate; maxTicksPerFrame?: number; baseRate?: Rate };
type FrameStepOptions = { ignoreFrozen?: boolean; ignoreHalted?: boolean };
type FrameStatsOptions = { periodMs?: number; window?: number };
type FrameScalerOptions = { referenceFps?: Rate; random?: () => number };
type DeltaSmootherOptions = { refreshRate?: Rate };

interface FrameLimiterOptions extends LoopOptions {
  periodMs?: number;
  whenLate?: 'skip' | 'catch-up' | 're-anchor';
  maxCatchUpMs?: number;
  immediate?: boolean;
  origin?: number;
}
interface GameLoopOptions extends LoopOptions, FixedTimestepOptions {
  update: (stepMs: number, tick: number) => unknown;
  render?: (alpha: number, frame: Frame, present: Present | undefined) => unknown;
  isTickReady?: (tick: number) => boolean;
  display?: pacer.DisplayPacer;
}
interface CatchUpPacerOptions extends SleepSyncOptions {
  mode?: FlipMode;
  lookBack?: number;
  targetFps?: 30 | 60 | 'uncapped';
  onTargetChange?: (fps: number) => void;
}
interface AnimationFrameOptions {
  fps: Rate;
  snap?: 'none' | 'down' | 'up';
  statsWindow?: number;
  signal?: AbortSignal;
  onError?: OnError;
}
interface DisplayPacerOptions
  extends Partial<Numbers<'maxInterval' | 'recoverAfterMs' | 'marginMs' | 'statsWindow'>> {
  refreshRate?: Rate;
}
interface SimulatedDisplayOptions
  extends Partial<Numbers<'origin' | 'queueDepth' | 'feedbackDelayMs'>> {
  clock: Clock;
  refreshRate?: Rate;
}

interface Loop extends Disposable, AsyncDisposable {
  state: State;
  pause: () => void;
  resume: (options?: ResumeOptions) => void;
  stop: () => Promise<void>;
  stats: () => Stats;
}
interface FrameLimiter
  extends Loop,
    AsyncIterable<Frame>,
    Numbers<'fps' | 'periodMs' | 'effectiveFps'> {
  setCap: (name: string, rate: Rate | null) => void;
  start: (callback: (frame: Frame) => unknown) => FrameLimiter;
  wait: () => Promise<Frame>;
  waitSync: () => Frame;
  reset: () => void;
  ref: () => FrameLimiter;
  unref: () => FrameLimiter;
  hasRef: () => boolean;
  history: () => Frame[];
  resetStats: () => void;
}
interface GameLoop extends Loop {
  limiter: FrameLimiter;
  logic: FixedTimestep;
  tick: number;
  start: () => GameLoop;
}
interface CatchUpPacer {
  mode: FlipMode;
  fps: number;
  requestMode: (mode: FlipMode) => void;
  reset: () => void;
  paceSync: () => PacedFrame;
  pace: () => Promise<PacedFrame>;
}
interface AnimationFrameLimiter
  extends Record<'pause' | 'resume' | 'stop', () => void>,
    Numbers<'fps' | 'effectiveFps'> {
  state: 'running' | 'paused' | 'stopped';
  setCap: (name: string, rate: Rate | null) => void;
  stats: () => Stats;
}
interface FixedTimestep
  extends Numbers<'tickRate' | 'effectiveTickRate' | 'stepMs' | 'alpha' | 'droppedTicks'>,
    Record<'frozen' | 'halted' | 'fastForward', boolean> {
  advance: (deltaMs: number) => number;
  advanceLockstep: (deltaMs: number, ready: boolean) => 0 | 1;
  frameStepMs: (options?: FrameStepOptions) => number;
  floorRenderFps: (fps: Rate) => number;
}
interface DisplayPacer extends Numbers<'interval' | 'refreshRate'> {
  schedule: (now: number) => ScheduledFrame;
  presented: (feedback: PresentFeedback) => void;
  reset: () => void;
  stats: () => DisplayStats;
}
interface FrameScaler
  extends Numbers<'factor' | 'wholeFrames'>,
    Record<'scale' | 'decay' | 'ease', (value: number) => number> {
  update: (deltaMs: number) => void;
  chance: (frames: number) => boolean;
}
interface FrameStats {
  record: (time: number, deadline?: number) => void;
  stats: () => Stats;
  reset: () => void;
}
interface DeltaSmoother {
  refreshRate: number | null;
  next: (deltaMs: number) => number;
}
interface VirtualClock extends Clock {
  pending: number;
  advance: (ms: number) => void;
  runFor: (ms: number) => Promise<void>;
}
interface SimulatedDisplay {
  present: (frame: { id: number; presentAt?: number }) => number;
  poll: () => PresentFeedback[];
}

interface TimingExports {
  DeltaSmoother: new (options?: DeltaSmootherOptions) => DeltaSmoother;
  DisplayPacer: new (options?: DisplayPacerOptions) => DisplayPacer;
  FixedTimestep: new (options?: FixedTimestepOptions) => FixedTimestep;
  FrameScaler: new (options?: FrameScalerOptions) => FrameScaler;
  FrameStats: new (options?: FrameStatsOptions) => FrameStats;
  crossedFrames: (from: number, to: number, loopLength?: number) => number[];
  limitAnimationFrames: (
    options: AnimationFrameOptions,
    callback: (frame: Frame) => unknown,
  ) => AnimationFrameLimiter;
  resolveTickRate: (options: { mode: GameMode; requested?: number | null }) => number;
  scaleFrames: (frames: number, rates: { from: Rate; to: Rate }) => number;
}
interface MainExports extends TimingExports {
  CatchUpPacer: new (options?: CatchUpPacerOptions) => CatchUpPacer;
  FrameLimiter: new (options: FrameLimiterOptions) => FrameLimiter;
  GameLoop: new (options: GameLoopOptions) => GameLoop;
  backendInfo: () => BackendInfo;
  now: () => number;
  setAddonPath: (path: string | { href: string }) => void;
  setSpinBudget: (share: number) => void;
  setThreadPriority: (level: Priority) => PriorityResult;
  sleep: (ms: number, options?: SleepOptions) => Promise<void>;
  sleepSync: (ms: number, options?: SleepSyncOptions) => void;
  sleepUntil: (time: number, options?: SleepOptions) => Promise<void>;
  sleepUntilSync: (time: number, options?: SleepSyncOptions) => void;
}
interface TestingExports {
  SimulatedDisplay: new (options: SimulatedDisplayOptions) => SimulatedDisplay;
  VirtualClock: new () => VirtualClock;
}

export type Checks = [
  Gives<typeof pacer, MainExports>,
  Gives<typeof timing, TimingExports>,
  Gives<typeof testing, TestingExports>,
  Gives<pacer.BackendInfo, BackendInfo>,
  Gives<pacer.Clock, Clock>,
  Gives<pacer.LimiterState, State>,
  Gives<pacer.PacedFrame, PacedFrame>,
  Gives<pacer.Present, Present>,
  Gives<pacer.PriorityResult, PriorityResult>,
  Gives<pacer.WaitOptions, WaitOptions>,
  Takes<pacer.CatchUpPacerOptions, CatchUpPacerOptions>,
  Takes<pacer.Clock, Clock>,
  Takes<pacer.FrameLimiterOptions, FrameLimiterOptions>,
  Takes<pacer.GameLoopOptions, GameLoopOptions>,
  Takes<pacer.ResumeOptions, ResumeOptions>,
  Takes<pacer.SleepOptions, SleepOptions>,
  Takes<pacer.SleepSyncOptions, SleepSyncOptions>,
  Takes<pacer.WaitHandle, WaitHandle>,
  Takes<pacer.WaitOptions, WaitOptions>,
  Takes<pacer.WaitReport, WaitReport>,
  Allows<pacer.BackendInfo['backend'], 'native' | 'js'>,
  Allows<pacer.FlipMode, FlipMode>,
  Allows<pacer.FrameCallback, (frame: Frame) => unknown>,
  Allows<pacer.LatePolicy, 'skip' | 'catch-up' | 're-anchor'>,
  Allows<pacer.LimiterState, State>,
  Allows<pacer.SpinMs, SpinMs>,
  Allows<pacer.ThreadPriority, Priority>,
  Takes<testing.SimulatedDisplayOptions, SimulatedDisplayOptions>,
  // The main entry point exports these too.
  Gives<pacer.AnimationFrameLimiter | timing.AnimationFrameLimiter, AnimationFrameLimiter>,
  Gives<pacer.DisplayStats | timing.DisplayStats, DisplayStats>,
  Gives<pacer.Frame | timing.Frame, Frame>,
  Gives<pacer.ScheduledFrame | timing.ScheduledFrame, ScheduledFrame>,
  Gives<pacer.Stats | timing.Stats, Stats>,
  Gives<pacer.Summary | timing.Summary, Summary>,
  Takes<pacer.AnimationFrameOptions & timing.AnimationFrameOptions, AnimationFrameOptions>,
  Takes<pacer.DeltaSmootherOptions & timing.DeltaSmootherOptions, DeltaSmootherOptions>,
  Takes<pacer.DisplayPacerOptions & timing.DisplayPacerOptions, DisplayPacerOptions>,
  Takes<pacer.FixedTimestepOptions & timing.FixedTimestepOptions, FixedTimestepOptions>,
  Takes<pacer.Frame & timing.Frame, Frame & { miss: null; leadMs: number }>,
  Takes<pacer.FrameScalerOptions & timing.FrameScalerOptions, FrameScalerOptions>,
  Takes<pacer.FrameStatsOptions & timing.FrameStatsOptions, FrameStatsOptions>,
  Takes<pacer.FrameStepOptions & timing.FrameStepOptions, FrameStepOptions>,
  Takes<pacer.PresentFeedback & timing.PresentFeedback, PresentFeedback>,
  Allows<pacer.GameMode & timing.GameMode, GameMode>,
  Allows<pacer.Rate & timing.Rate, Rate>,
];
