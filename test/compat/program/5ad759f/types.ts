// What 5ad759f added to the types of 94ce596, written out in the same way.

import type * as pacer from 'frame-pacer';
import type * as testing from 'frame-pacer/testing';
import type * as timers from 'frame-pacer/timers';
import type * as timing from 'frame-pacer/timing';
import type * as trace from 'frame-pacer/trace';
import type { Allows, Gives, Takes } from '../checks';

type Numbers<Key extends string> = Record<Key, number>;
/** Each option may be left out, or be `undefined`. */
type Options<T> = { [Key in keyof T]?: T[Key] | undefined };
type Named = { name: string | undefined };
type Tagged = { [Symbol.toStringTag]: string };
type Clock = pacer.Clock;

type MissCause = 'overrun' | 'blocked' | 'wake';
type Collection = 'minor' | 'major' | 'incremental' | 'weak';
type ErrorCode =
  | 'ERR_INVALID_ARG_TYPE'
  | 'ERR_UNKNOWN_OPTION'
  | 'ERR_OUT_OF_RANGE'
  | 'ERR_INVALID_STATE'
  | 'ERR_ADDON_UNAVAILABLE'
  | 'ERR_NO_TIMER'
  | 'ERR_UNSUPPORTED'
  | 'ABORT_ERR';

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
  | 'leadMs'
> & { miss: MissCause | null };
type RecordedFrame = Frame & { workMs?: number };
type FrameMessage = Named & { frame: Frame; workMs: number };
type Counts = Numbers<'frames' | 'skipped'> & { misses: Numbers<MissCause> };
type RoundTrip = Numbers<'sentAt' | 'time' | 'receivedAt'>;
type ShownFrame = Numbers<'id' | 'at' | 'readyAt'>;
type SyncStatus = Numbers<'errorMs' | 'driftPpm' | 'jumps'> & {
  locked: boolean;
  roundTripMs: number | null;
};

type WaitingOptions = Options<{ spinMs: number | 'auto'; clock: Clock; signal: AbortSignal }>;
type SleepOptions = WaitingOptions & Options<{ ref: boolean }>;
type LoopOptions = Options<{ leadMs: number | 'auto'; missRate: number; name: string }>;
type GameLoopOptions = LoopOptions &
  Options<Numbers<'origin' | 'timeScale'>> & {
    update: () => void;
    render?: (alpha: number, frame: Frame) => unknown;
  };
type MediaClockOptions = Options<Numbers<'time' | 'speed'> & { clock: Clock; paused: boolean }>;
type SyncedClockOptions = Options<Numbers<'aheadMs' | 'maxSlew' | 'jumpMs'> & { clock: Clock }>;
type RunOptions = Options<{ settle: boolean; timeoutMs: number }>;
type RecordOptions = Options<{ maxFrames: number; profile: boolean }>;

type Measure<T> = (item: T, index: number) => number;
type PaceOptions<T> = WaitingOptions &
  Options<Numbers<'origin' | 'maxCatchUpMs'> & { whenLate: 'catch-up' | 'skip' }> &
  ({ timeOf: Measure<T> } | { durationOf: Measure<T> });
interface WebStream<T> {
  getReader: () => {
    read: () => Promise<{ done: boolean; value?: T | undefined }>;
    cancel: () => Promise<void>;
    releaseLock: () => void;
  };
}

type Request<Detail> = (callback: (time: number, detail: Detail) => void) => number;
type Cancel = (request: number) => void;
type Source<Detail> =
  | { requestAnimationFrame: Request<Detail>; cancelAnimationFrame?: Cancel }
  | { requestVideoFrameCallback: Request<Detail>; cancelVideoFrameCallback?: Cancel };
type AnimationFrameOptions<Detail> = { fps: number; source?: Source<Detail> | undefined };

interface Loop extends Named, Tagged {
  endWork: () => void;
  counts: () => Counts;
  stats: () => { workMs: pacer.Summary | null };
}
interface FrameLimiter extends Loop, AsyncIterable<Frame> {
  start: (callback: (frame: Frame) => unknown) => FrameLimiter;
  wait: () => Promise<Frame>;
  waitSync: () => Frame;
  history: () => RecordedFrame[];
}
interface DerivedClock extends Tagged, Record<'toBase' | 'fromBase', (time: number) => number> {
  now: () => number;
  sleepUntilSync: (deadline: number, options?: pacer.WaitOptions) => pacer.WaitReport;
  schedule: (
    deadline: number,
    callback: (report: pacer.WaitReport) => void,
    options?: pacer.WaitOptions,
  ) => pacer.WaitHandle;
}
interface MediaClock extends DerivedClock, Record<'pause' | 'resume', () => void> {
  speed: number;
  paused: boolean;
  seek: (time: number) => void;
}
interface SyncedClock extends DerivedClock {
  aheadMs: number;
  observe: (time: number, at?: number) => void;
  observeRoundTrip: (ping: RoundTrip) => void;
  status: () => SyncStatus;
  reset: () => void;
}
interface Timeout extends Disposable, Tagged {
  ref: () => Timeout;
  unref: () => Timeout;
  refresh: () => Timeout;
  close: () => Timeout;
  hasRef: () => boolean;
  [Symbol.toPrimitive]: () => number;
}

type Site = { function: string; file: string; line: number };
type Culprit =
  | ({ kind: 'work' | 'code' } & Partial<Site>)
  | ({ kind: 'loop'; loop: number } & Named & Partial<Site>)
  | { kind: 'gc'; collection: Collection }
  | { kind: 'os'; throttled?: boolean; stopped?: true };
interface Miss extends Named, Numbers<'loop' | 'count' | 'time' | 'latenessMs' | 'culpritMs'> {
  cause: MissCause;
  culprit: Culprit;
}
interface Recording extends AsyncDisposable {
  stop: () => Promise<void>;
  misses: () => Miss[];
  notes: () => string[];
  save: (path: string | { href: string }) => Promise<void>;
}

interface TimingExports {
  FixedTimestep: new (
    options?: Options<Numbers<'jitterMs' | 'timeScale'>>,
  ) => Tagged & { timeScale: number };
  limitAnimationFrames: <Detail = undefined>(
    options: AnimationFrameOptions<Detail>,
    callback: (frame: pacer.Frame, detail: Detail) => unknown,
  ) => Tagged;
}
interface MainExports extends TimingExports {
  FrameLimiter: new (options: LoopOptions) => FrameLimiter;
  GameLoop: new (options: GameLoopOptions) => Loop & { limiter: FrameLimiter };
  MediaClock: new (options?: MediaClockOptions) => MediaClock;
  SyncedClock: new (options?: SyncedClockOptions) => SyncedClock;
  pace: <T>(
    items: AsyncIterable<T> | Iterable<T | PromiseLike<T>> | WebStream<T>,
    options: PaceOptions<T>,
  ) => AsyncIterableIterator<T>;
  sleep: (ms: number, options?: SleepOptions) => Promise<void>;
  sleepUntil: (time: number, options?: SleepOptions) => Promise<void>;
  systemClock: Clock;
}
interface TestingExports {
  VirtualClock: new () => { runFor: (ms: number, options?: RunOptions) => Promise<void> };
  setDefaultClock: (clock: Clock | null) => void;
  timerClock: Clock;
}
type SetTimer = (
  callback: (text: string) => void,
  delay: number | undefined,
  text: string,
) => Timeout;
type ClearTimer = (timer: { hasRef(): boolean } | string | number | null | undefined) => void;
type TimersExports = Record<'setTimeout' | 'setInterval', SetTimer> &
  Record<'clearTimeout' | 'clearInterval', ClearTimer>;

export type Checks = [
  Gives<typeof pacer, MainExports>,
  Gives<typeof timing, TimingExports>,
  Gives<typeof testing, TestingExports>,
  Gives<typeof timers, TimersExports>,
  Gives<typeof trace, { recordFrames: (options?: RecordOptions) => Recording }>,
  Gives<pacer.Counts, Counts>,
  Gives<pacer.FrameMessage, FrameMessage>,
  Gives<pacer.RecordedFrame, RecordedFrame>,
  Gives<pacer.Frame | timing.Frame, Frame>,
  Gives<pacer.SyncStatus, SyncStatus>,
  Gives<pacer.RecordedFrame['workMs'], number | undefined>,
  Gives<(pacer.Stats | timing.Stats)['workMs'], pacer.Summary | null>,
  Gives<testing.ShownFrame, ShownFrame>,
  Gives<timers.Timeout, Timeout>,
  Gives<trace.Miss, Miss>,
  Gives<trace.Recording, Recording>,
  Gives<trace.Site, Site>,
  Takes<pacer.FrameLimiterOptions, LoopOptions>,
  Takes<pacer.GameLoopOptions, GameLoopOptions>,
  Takes<pacer.MediaClockOptions, MediaClockOptions>,
  Takes<pacer.PaceOptions<string>, PaceOptions<string>>,
  Takes<pacer.RoundTrip, RoundTrip>,
  Takes<pacer.SleepOptions, SleepOptions>,
  Takes<pacer.SyncedClockOptions, SyncedClockOptions>,
  Takes<pacer.AnimationFrameOptions<1> & timing.AnimationFrameOptions<1>, AnimationFrameOptions<1>>,
  Takes<
    pacer.FixedTimestepOptions & timing.FixedTimestepOptions,
    Options<Numbers<'jitterMs' | 'timeScale'>>
  >,
  Takes<testing.RunOptions, RunOptions>,
  Takes<trace.RecordOptions, RecordOptions>,
  Allows<pacer.AnimationFrameSource<1> & timing.AnimationFrameSource<1>, Source<1>>,
  Allows<pacer.BackendInfo['backend'], 'web'>,
  Allows<pacer.ErrorCode, ErrorCode>,
  Allows<pacer.MissCause, MissCause>,
  Allows<trace.Collection, Collection>,
  Allows<trace.Culprit, Culprit>,
];
