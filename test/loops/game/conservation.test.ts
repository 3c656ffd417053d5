import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DisplayPacer, GameLoop, MediaClock } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { simulatedSource } from './simulated-source';

/** What can happen to a game: the values to try, and how to apply one. */
const EVENTS = {
  tickRate: [[2, 30, '60000/1001', 128], ({ loop }, rate) => (loop.logic.tickRate = rate)],
  timeScale: [[0, 0.5, 1, 3], ({ loop, tiedTo }, n) => (loop.logic.timeScale = tiedTo ? 1 : n)],
  fastForward: [[true, false], ({ loop, tiedTo }, on) => (loop.logic.fastForward = on && !tiedTo)],
  fps: [[3, 30, 144], ({ loop }, fps) => (loop.limiter.fps = fps)],
  cap: [[null, 1, 24], ({ loop }, fps) => loop.limiter.setCap('battery', fps)],
  pause: [['loop', 'clock'], (game, name) => game[name].pause()],
  resume: [['loop', 'clock'], (game, name) => game[name].resume()],
  speed: [[0.5, 1, 2], ({ clock }, speed) => (clock.speed = speed)],
  stall: [[7, 90, 700], (game, ms) => game.stall(ms)],
  tickMs: [[0, 1, 12], (game, ms) => (game.tickMs = ms)],
  renderMs: [[0, 4, 40], (game, ms) => (game.renderMs = ms)],
  hide: [[true, false], ({ source = {} }, on) => (source.isHidden = on)],
  silence: [[true, false], (game, on) => (game.isSilent = on)],
  step: [[undefined], (game) => game.step()],
};

const events = fc.array(
  fc.oneof(
    ...Object.entries(EVENTS).map(([name, [values]]) =>
      fc.record({
        name: fc.constant(name),
        value: fc.constantFrom(...values),
        inRender: fc.boolean(),
        waitMs: fc.nat(150),
      }),
    ),
  ),
  { maxLength: 14, size: 'max' },
);

const games = fc.record({
  tickRate: fc.constantFrom(2, 30, 60, 128),
  fps: fc.constantFrom(undefined, 20, 144),
  bound: fc.constantFrom(
    {},
    {},
    { maxCatchUpMs: 60 },
    { maxCatchUpMs: Infinity },
    { maxTicksPerFrame: 3 },
    { maxTicksPerFrame: Infinity },
  ),
  pacing: fc.constantFrom('timer', 'timer', 'lead', 'source', 'display'),
  tiedTo: fc.constantFrom(undefined, undefined, 'lockstep', 'origin'),
  isAsync: fc.boolean(),
});

/** A game, beside a plain account of the ticks that its time has been worth. */
class Game {
  base = new VirtualClock();
  clock = new MediaClock({ clock: this.base });
  tickMs = 0;
  renderMs = 0;
  isSilent = false;
  inRender = [];
  ticks = [];
  due = 0;
  countedUntil = 0;
  /** The pairs of a time on the clock and what was `due` by then. */
  dueAt = [];
  /** Ticks that no time paid for: those of `step()` and of a fast-forward. */
  extra = 0;
  latestFrame = { count: 0, isFast: false };
  slack = 0;
  longestStallMs = 0;
  /** The time spent in ticks since the event loop last turned, and the most that it has been. */
  heldMs = 0;
  longestHeldMs = 0;

  constructor({ bound, pacing, tiedTo, isAsync, ...rates }) {
    const update = (_, tick) => {
      this.ticks.push(tick);
      const count = this.loop.counts().frames;
      const { fastForward } = this.loop.logic;
      if (count !== this.latestFrame.count) this.latestFrame = { count, isFast: fastForward };
      const isFast = this.latestFrame.isFast && !this.isStepping;
      if (isFast) this.extra += 1;
      // An uncapped loop has to take some time.
      this.base.advance(isFast ? Math.max(2, this.tickMs) : this.tickMs);
      if (!this.isStepping) this.heldMs += this.tickMs;
      this.longestHeldMs = Math.max(this.longestHeldMs, this.heldMs);
    };
    const schedule = this.base.schedule.bind(this.base);
    this.base.schedule = (deadline, callback) =>
      schedule(deadline, (report) => {
        this.heldMs = 0;
        callback(report);
      });
    this.tiedTo = tiedTo;
    this.source = pacing === 'source' ? simulatedSource(this.base) : undefined;
    this.loop = new GameLoop({
      ...rates,
      ...bound,
      clock: this.clock,
      source: this.source,
      leadMs: pacing === 'lead' ? 3 : 0,
      display: pacing === 'display' ? new DisplayPacer() : undefined,
      origin: tiedTo === 'origin' ? -100_000 : undefined,
      isTickReady: tiedTo === 'lockstep' ? () => !this.isSilent : undefined,
      update: isAsync ? async (stepMs, tick) => update(stepMs, tick) : update,
      render: () => {
        this.base.advance(this.renderMs);
        for (const event of this.inRender.splice(0)) this.apply(event);
      },
    }).start();
    // With an origin, the first frame has the ticks of its whole period.
    this.countedUntil = this.loop.limiter.loop.schedule.lastDeadline;
    this.dueAt.push([this.countedUntil, 0]);
    // A frame that starts early runs its ticks early, and a change of rate leaves them so.
    if (pacing === 'lead') this.slack = 1.2;
    if (pacing === 'display' && tiedTo !== 'origin') this.leaveOutShifts();
  }

  /** A display moves the frames into its phase, and so that no stutter shows, the game moves too. */
  leaveOutShifts() {
    const { limiter, logic } = this.loop;
    const shift = limiter.shift.bind(limiter);
    limiter.shift = (ms) => {
      if (!logic.fastForward) this.due -= (ms * logic.timeScale) / logic.stepMs;
      shift(ms);
    };
  }

  count() {
    const { logic, state } = this.loop;
    const counts = state === 'running' && !logic.fastForward;
    const passedMs = counts ? this.clock.now() - this.countedUntil : 0;
    this.due += (passedMs * logic.timeScale) / logic.stepMs;
    this.countedUntil = this.clock.now();
    this.dueAt.push([this.countedUntil, this.due]);
  }

  /** With an origin, a pause leaves a gap from the last frame to the slot before the next one. */
  resumeAfterGap() {
    const { schedule } = this.loop.limiter.loop;
    const from = Math.min(schedule.lastDeadline, this.pausedAt);
    const next = this.dueAt.findIndex(([time]) => time >= from);
    const [[t0, due0], [t1, due1]] = [this.dueAt[Math.max(0, next - 1)], this.dueAt[next]];
    const dueBefore = t1 > t0 ? due0 + ((due1 - due0) * (from - t0)) / (t1 - t0) : due1;
    this.loop.resume();
    this.due = dueBefore;
    this.countedUntil = schedule.lastDeadline;
    this.dueAt = [[this.countedUntil, this.due]];
    this.gapEnd = { frames: this.loop.counts().frames, due: this.due };
    // Each end of the gap cuts through a tick.
    this.slack += 1;
  }

  apply({ name, value }) {
    // An origin begins each new rate on that rate's own grid, which is up to a tick off.
    if (this.tiedTo === 'origin' && name === 'tickRate') this.slack += 1;
    this.count();
    // A new rate before the first frame after a gap makes the gap last until then.
    const extendsGap = name === 'tickRate' && this.gapEnd?.frames === this.loop.counts().frames;
    if (extendsGap) this.slack += this.due - this.gapEnd.due;
    const { state } = this.loop;
    if (state === 'running') this.pausedAt = this.clock.now();
    const endsGap = this.tiedTo === 'origin' && state === 'paused' && name === 'resume';
    if (endsGap && value === 'loop') return this.resumeAfterGap();
    return EVENTS[name][1](this, value);
  }

  stall(ms) {
    this.longestStallMs += ms;
    this.base.advance(ms);
  }

  async step() {
    if (this.loop.state !== 'paused' || this.isStepping || this.tiedTo === 'origin') return;
    this.isStepping = true;
    this.extra += Number(!this.tiedTo || !this.isSilent);
    await this.loop.step();
    this.isStepping = false;
  }
}

test('time that passes is simulated, or dropped beyond the bound, and the thread is not held', () => {
  const property = fc.asyncProperty(games, events, async (options, script) => {
    const game = new Game(options);
    const { base, loop } = game;
    for (const event of script) {
      if (event.inRender && event.name !== 'step') game.inRender.push(event);
      else await game.apply(event);
      await base.runFor(event.waitMs);
      game.inRender.length = 0;
    }
    Object.assign(game, { tickMs: 0, renderMs: 0, isSilent: false });
    const calm = {
      resume: ['clock', 'loop'],
      fastForward: [false],
      speed: [1],
      timeScale: [1],
      tickRate: [30],
      fps: [30],
    };
    for (const [name, values] of Object.entries({ ...calm, cap: [null], hide: [false] })) {
      for (const value of values) game.apply({ name, value });
    }

    // Lockstep works off what it owes at twice the rate.
    const missing = () => {
      game.count();
      return game.due + game.extra - game.ticks.length - loop.logic.droppedTicks;
    };
    await base.runFor(300);
    const isLockstep = options.tiedTo === 'lockstep';
    if (isLockstep) await base.runFor(Math.max(0, missing()) * 35);
    // What is left is the part of a tick in `alpha`, and the time since the last frame.
    expect(missing()).toBeGreaterThan((isLockstep ? -2 : -0.3) - game.slack);
    expect(missing()).toBeLessThan(2.6 + game.slack);
    if (options.tiedTo !== 'origin') {
      expect(game.ticks).toEqual(game.ticks.map((_, index) => index + 1));
    }

    const { maxCatchUpMs, maxTicksPerFrame } = options.bound;
    const isUnbounded = (maxCatchUpMs ?? maxTicksPerFrame) === Infinity;
    if (isUnbounded) expect(loop.logic.droppedTicks).toBe(0);
    expect(game.longestHeldMs).toBeLessThanOrEqual(maxTicksPerFrame === 3 ? 36 : 10 + 12);
    await loop.stop();
  });
  return fc.assert(property, { numRuns: 300 });
});

test('with the default bound, only an overload or a long stall drops time', () => {
  const mild = events.map((script) =>
    script.filter(({ name, value }) => !(name in { tickMs: 1, speed: 1 }) && value !== 700),
  );
  const property = fc.asyncProperty(games, mild, async (options, script) => {
    const game = new Game({ ...options, bound: {} });
    for (const event of script) {
      // Stalls that follow each other would be one long one.
      if (event.name === 'stall' && game.longestStallMs > 0) continue;
      await game.apply(event);
      await game.base.runFor(event.waitMs);
    }
    expect(game.loop.logic.droppedTicks).toBe(0);
    await game.loop.stop();
  });
  return fc.assert(property, { numRuns: 300 });
});
