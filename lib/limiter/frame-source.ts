import type { ReleasedFrame } from '../core/frame';
import { FrameLog } from '../core/frame-log';
import { FrameSchedule, OVERRUN_SLACK_MS } from '../core/frame-schedule';
import { LeadEstimator } from '../core/lead-estimator';
import type { ExactRate } from '../core/rate';
import { type Timeline, Wait } from '../wait/timeline';
import { publishFrameBegin, publishFrameEnd, publishLoopMade } from './frame-channel';
import type { LimiterSettings } from './limiter-options';

export interface FrameReceiver {
  /** Returns true if the frame is over, and false if it goes on in a promise. */
  receive(frame: ReleasedFrame): boolean;
}

/** Joins a schedule to a timeline: it is the wait for one frame at a time, and logs each. */
export class FrameSource extends Wait {
  /** Only the source assigns these two. */
  paused = false;
  closed = false;

  private readonly settings: LimiterSettings;
  private readonly timeline: Timeline;
  private readonly schedule: FrameSchedule;
  private readonly lead: LeadEstimator | undefined;
  private readonly hasLead: boolean;
  private frameLog: FrameLog;

  private jumpsSeen: number;
  private receiver: FrameReceiver | undefined;
  private waitBegan = NaN;
  /** The user's copy of the frame, from before the spin until it is handed over. */
  private draft: ReleasedFrame | undefined;
  /** The latest frame is logged once the user's code has had it, or sooner if that asks. */
  private stage: 'running' | 'logged' | 'over' = 'over';
  private spunMs = NaN;
  private workEnded: number | undefined;

  constructor(settings: LimiterSettings) {
    super(settings.spinMs);
    const { rate, whenLate, maxCatchUpMs, leadMs, timeline } = settings;
    this.settings = settings;
    this.timeline = timeline;
    this.jumpsSeen = timeline.jumps;
    this.schedule = new FrameSchedule(rate, whenLate, maxCatchUpMs);
    this.frameLog = new FrameLog(settings.statsWindow);
    this.hasLead = leadMs !== 0;
    if (leadMs === 'auto') this.lead = new LeadEstimator(settings.missRate);
    this.schedule.leadMs = this.lead?.leadMs ?? (leadMs as number);
    publishLoopMade();
  }

  get started(): boolean {
    return this.schedule.started;
  }

  /** The log, with the frame that is running in it. */
  get log(): FrameLog {
    if (this.stage === 'running') {
      const { frame, plannedMs } = this.schedule;
      this.stage = 'logged';
      this.frameLog.add(frame, plannedMs, frame.miss, this.spunMs);
    }
    return this.frameLog;
  }

  resetLog(): void {
    this.frameLog = new FrameLog(this.log.capacity);
  }

  /** Ends the last frame, and has the next one sent to `receiver` on a later turn of the event loop. */
  request(receiver: FrameReceiver): void {
    const now = this.timeline.now();
    this.endFrame(now);
    if (this.closed) return;
    this.waitBegan = now;
    if (!this.paused) this.timeline.add(this.aim(now));
    this.receiver = receiver;
  }

  /** Ends the last frame, and blocks until the next, unless a subscriber then closes the source. */
  takeSync(): ReleasedFrame | undefined {
    this.timeline.checkBlocking?.();
    const now = this.timeline.now();
    this.endFrame(now);
    if (this.closed) return undefined;
    this.waitBegan = now;
    this.timeline.block(this.aim(now));
    return this.draft;
  }

  override prepare(): void {
    this.draft = this.schedule.draft();
    publishFrameBegin(this.settings, this.schedule.frame, !this.receiver);
  }

  fire(time: number, spunMs: number, blocked: boolean): boolean {
    const frame = this.schedule.release(time, this.waitBegan, blocked, this.draft);
    const receiver = this.receiver;
    this.receiver = undefined;
    this.stage = 'running';
    this.spunMs = spunMs;
    // A frame that nothing here holds on to dies young, which is what the collector does cheaply.
    this.draft = receiver ? undefined : frame;
    return receiver ? receiver.receive(frame) : true;
  }

  override jumped(): void {
    this.replan(() => {});
  }

  endWork(): void {
    if (this.stage !== 'over') this.workEnded ??= this.timeline.now();
  }

  /** Does all that a frame leaves to do, if that has not been done. */
  endFrame(now: number): void {
    if (this.stage === 'over') return;
    const { log } = this;
    const { frame } = this.schedule;
    // Across a jump of the clock, no time can be measured.
    const ended = this.jumpsSeen === this.timeline.jumps ? (this.workEnded ?? now) : frame.time;
    const workMs = ended - frame.time;
    const leads = this.hasLead && this.schedule.rate.periodMs > 0;
    const overran = leads && !frame.miss && ended - frame.deadline > OVERRUN_SLACK_MS;
    this.stage = 'over';
    this.workEnded = undefined;
    log.finish(workMs, overran);
    if (overran) frame.miss = 'overrun';
    if (leads && this.lead) {
      this.lead.record(ended - (frame.deadline - frame.leadMs));
      // In whole microseconds, which the log stores in two bytes.
      this.schedule.leadMs = Math.ceil(this.lead.leadMs * 1000) / 1000;
    }
    const spanMs = workMs > 0 ? now - frame.time : 0;
    publishFrameEnd(this.settings, frame, workMs, spanMs, this.schedule.rate.periodMs);
  }

  /** Final. */
  close(): void {
    this.closed = true;
    this.receiver = undefined;
    this.timeline.remove(this);
  }

  setRate(rate: ExactRate): void {
    if (rate.periodMs === this.schedule.rate.periodMs) return;
    // While paused, the old phase must survive for resume({ keepGrid: true }).
    this.replan((now) => this.schedule.setRate(rate, this.paused ? -Infinity : now));
  }

  restart(): void {
    if (this.started) this.replan((now) => this.schedule.restart(now));
  }

  shift(ms: number): void {
    this.replan(() => this.schedule.shift(ms));
  }

  pause(): void {
    this.paused = true;
    this.timeline.remove(this);
  }

  resume(keepGrid: boolean): void {
    if (!this.paused) return;
    this.paused = false;
    this.replan((now) => {
      if (!this.started) return;
      if (keepGrid) this.schedule.rejoin(now);
      else this.schedule.restart(now);
    });
  }

  /** Changes the schedule, and moves the wait in progress to match. */
  private replan(change: (now: number) => void): void {
    const now = this.timeline.now();
    this.timeline.remove(this);
    this.followJump(now);
    change(now);
    if (this.receiver && !this.paused) this.timeline.add(this.aim(now));
  }

  /** Points this wait at the start of the next frame. */
  private aim(now: number): this {
    const schedule = this.schedule;
    this.followJump(now);
    if (!schedule.started) schedule.start(now, this.settings.immediate, this.settings.origin);
    return this.ask(schedule.nextDeadline - schedule.leadMs, now);
  }

  private followJump(now: number): void {
    if (this.jumpsSeen === this.timeline.jumps) return;
    this.jumpsSeen = this.timeline.jumps;
    this.waitBegan = now;
    if (this.stage !== 'over') this.workEnded ??= this.schedule.frame.time;
    if (this.started) this.schedule.jump(now);
  }
}
