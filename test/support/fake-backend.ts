import { setImmediate as nextTurn } from 'node:timers/promises';
import { SystemClock } from '../../lib/wait/system-clock';

/** A scripted OS. `wakeFor(time)` says when a sleep that asked for `time` really ends. */
export class FakeBackend {
  time = 0;
  spunMs = 0;
  workedMs = 0;
  wakes = 0;
  longestCallMs = 0;
  alive = false;
  wakeTime = undefined;
  listener = () => {};

  constructor({
    wakeFor = (time) => time,
    resolutionMs = 0,
    levels = ['normal'],
    suitsDecoys = false,
  } = {}) {
    Object.assign(this, { wakeFor, resolutionMs, levels });
    this.suitsDecoys = { blocking: suitsDecoys, async: suitsDecoys };
  }

  now = () => this.time;
  busyMs = () => this.workedMs + this.spunMs;
  info = () => ({ resolutionMs: this.resolutionMs });

  work(ms) {
    this.time += ms;
    this.workedMs += ms;
  }

  sleepUntil(time) {
    this.longestCallMs = Math.max(this.longestCallMs, time - this.time);
    this.time = Math.max(this.time, this.wakeFor(time, this.time));
  }

  spinUntil(time) {
    const ms = Math.max(0, time - this.time);
    this.longestCallMs = Math.max(this.longestCallMs, ms);
    this.spunMs += ms;
    this.time = Math.max(this.time, time);
  }

  onWake(listener) {
    this.listener = listener;
  }

  wakeAt(time) {
    this.wakeTime = time <= this.time ? this.time : this.wakeFor(time, this.time);
  }

  cancelWake() {
    this.wakeTime = undefined;
  }

  keepAlive(on) {
    this.alive = on;
  }

  setPriority(level) {
    const applied = this.levels.includes(level);
    return { applied, reason: applied ? null : `no ${level}` };
  }

  async runFor(ms) {
    const end = this.time + ms;
    await nextTurn();
    while (this.wakeTime <= end) {
      this.time = Math.max(this.time, this.wakeTime);
      this.wakeTime = undefined;
      this.wakes += 1;
      this.listener();
      await nextTurn();
    }
    this.time = Math.max(this.time, end);
  }
}

export function fakeSystem(script, quota) {
  const os = new FakeBackend(script);
  return { os, clock: new SystemClock(os, quota?.(os)) };
}
