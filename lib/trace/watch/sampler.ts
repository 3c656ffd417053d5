import { randomUUID } from 'node:crypto';
import type * as Inspector from 'node:inspector';
import { realNow } from '../../platform/node/real-now';
import { realTimeout } from '../../platform/node/real-timers';
import type { Tables } from '../evidence';
import type { Site } from '../types';
import { siteFinder } from './sites';

/** V8 hands over its samples in one blocking call. Asking often keeps that call short. */
const COLLECT_EVERY_MS = 100;
const COLLECT_WHEN_IDLE_MS = 1000;
/** We learn of a miss when its frame ends, so its cause may lie several profiles back. */
const KEPT_PROFILES = 10;
/** Fetching samples for this long could make a frame late, so it is recorded as a pause. */
const NOTABLE_PAUSE_MS = 0.5;
const FINISHED = 'Profiler.consoleProfileFinished';

interface Collected {
  profile: Inspector.Profiler.Profile;
  /** The time of each sample on our clock, with that of the previous profile's last in front. */
  times: number[];
}

type Stretch = [from: number, to: number];
type Marks = Pick<Console, 'profile' | 'profileEnd'>;

/**
 * One for the thread, and never disconnected: that would make V8 drop the counts of any coverage
 * tool in the process, such as Vitest's.
 */
let session: Inspector.Session | undefined;

function connect(inspector: typeof Inspector): Inspector.Session {
  const connected = new inspector.Session();
  connected.connect();
  connected.post('Profiler.enable');
  return connected;
}

/** V8 sends each profile to every tool that is listening, and these cannot cope with ours. */
function checkAlone(inspector: typeof Inspector): void {
  const { NODE_OPTIONS = '', NODE_V8_COVERAGE } = process.env;
  const flags = [...process.execArgv, ...NODE_OPTIONS.split(' ')];
  const disturbs = (tool: string): Error => new Error(`it would disturb ${tool}`);
  if (NODE_V8_COVERAGE) throw disturbs('the coverage that NODE_V8_COVERAGE asks for');
  if (flags.some((flag) => /^"?--cpu[-_]prof"?(=|$)/.test(flag))) throw disturbs('--cpu-prof');
  if (inspector.url()) throw disturbs('a debugger on the open inspector port');
}

/**
 * Runs V8's sampling profiler for any length of time, and keeps the samples around misses.
 *
 * Starting the profiler walks the whole heap. So it is never stopped: each short profile begins
 * before the last one ends, which only `console.profile()` can do.
 */
export class Sampler {
  readonly #tables: Tables;
  readonly #marks: Marks;
  readonly #titlePrefix = `frame-pacer ${randomUUID()} `;
  readonly #recent: Collected[] = [];
  #wanted: Stretch[] = [];
  #keptUntil = 0;
  #count = 0;
  #began = realNow();
  #cancelTimer = (): void => {};

  /** Throws where the runtime has no profiler, or another tool needs it. */
  constructor(tables: Tables) {
    // Loading it throws in a build of Node that has no inspector.
    const inspector = require('node:inspector') as typeof Inspector & { console: Marks };
    this.#tables = tables;
    this.#marks = inspector.console;
    checkAlone(inspector);
    session ??= connect(inspector);
    this.#marks.profile(this.#title);
    this.collect();
    if (this.#recent.length === 0) throw new Error('its inspector gives no profiles');
    this.#collectWhileIdle();
  }

  /** Asks that the samples of a stretch that has just ended be kept, once V8 hands them over. */
  keep(from: number, to: number): void {
    while ((this.#wanted.at(-1)?.[1] ?? -Infinity) >= from) {
      from = Math.min(from, (this.#wanted.pop() as Stretch)[0]);
    }
    this.#wanted.push([from, to]);
  }

  /** Samples are fetched at the end of a frame, when the next deadline is furthest away. */
  afterFrame(now: number): void {
    if (now - this.#began > COLLECT_EVERY_MS) this.collect();
  }

  collect(): void {
    const start = realNow();
    const ending = this.#title;
    this.#count += 1;
    this.#marks.profile(this.#title);
    this.#finish(ending);
    this.#began = start;
    const end = realNow();
    if (end - start > NOTABLE_PAUSE_MS) this.#tables.pauses.add('profiler', [start, end]);
  }

  stop(): void {
    this.#cancelTimer();
    this.collect();
    this.#marks.profileEnd(this.#title);
    this.#recent.length = 0;
  }

  get #title(): string {
    return this.#titlePrefix + this.#count;
  }

  readonly #collectWhileIdle = (): void => {
    if (realNow() - this.#began > COLLECT_WHEN_IDLE_MS / 2) this.collect();
    this.#cancelTimer = realTimeout(this.#collectWhileIdle, COLLECT_WHEN_IDLE_MS, false);
  };

  #finish(title: string): void {
    const ended = realNow();
    // V8 sends the profile during the call that ends it, so nobody else's can be mistaken for it.
    let profile: Inspector.Profiler.Profile | undefined;
    session?.once(FINISHED, ({ params }) => (profile = params.profile));
    this.#marks.profileEnd(title);
    session?.removeAllListeners(FINISHED);
    if (!profile) return;
    // V8's clock is not ours. We read ours just before it read its own, at both ends of the
    // profile, so both estimates of the start are early, and the later one is nearer.
    let time = Math.max(this.#began, ended - (profile.endTime - profile.startTime) / 1000);
    const times = [this.#recent.at(-1)?.times.at(-1) ?? time];
    for (const deltaUs of profile.timeDeltas ?? []) {
      time += deltaUs / 1000;
      times.push(time);
    }
    if (this.#recent.push({ profile, times }) > KEPT_PROFILES) this.#recent.shift();
    for (const [from, to] of this.#wanted) {
      for (const collected of this.#recent) this.#addRuns(collected, from, to);
    }
    this.#wanted = [];
  }

  /** Each sample counts for all the time since the last, because a system call can delay one. */
  #addRuns({ profile, times }: Collected, from: number, to: number): void {
    if ((times.at(-1) as number) <= Math.max(from, this.#keptUntil)) return;
    const siteAt = siteFinder(profile.nodes);
    const runs: { site: Site | undefined; row: Stretch }[] = [];
    for (const [index, id] of (profile.samples ?? []).entries()) {
      const start = Math.max(times[index] as number, this.#keptUntil);
      const end = times[index + 1] as number;
      if (start >= to) break;
      if (end <= Math.max(start, from)) continue;
      this.#keptUntil = end;
      const [site, last] = [siteAt(id), runs.at(-1)];
      if (last && last.site === site) last.row[1] = end;
      else runs.push({ site, row: [start, end] });
    }
    for (const { site, row } of runs) if (site) this.#tables.samples.add(site, row);
  }
}
