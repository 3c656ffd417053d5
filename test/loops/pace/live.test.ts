import { describe, expect, test } from 'vitest';
import { MediaClock, sleep } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { itself, live, play, playLive } from './play';

/** 25 fps for `seconds`, as `[timestamp, arrival]`. */
const video = (seconds, arrivalOf = itself, stampOf = itself) =>
  Array.from({ length: seconds * 25 }, (_, n) => [stampOf(n * 40), arrivalOf(n * 40)]);
const burst = (count, at) => Array.from({ length: count }, () => [20, at]);
const longestGap = (times) => Math.max(...times.slice(1).map((time, n) => time - times[n]));
const SKIP = { timeOf: itself, whenLate: 'skip' };
const AUDIO = { durationOf: itself, leadMs: 60 };

describe('a lead', () => {
  test('fills the buffer at the start and after a silence, and playedMs follows', async () => {
    const { clock, paced, times } = playLive([...burst(6, 0), ...burst(6, 1000)], AUDIO);
    const played = [];
    for (const time of [0, 50, 500, 1050, 5000]) {
      await clock.runFor(time - clock.now());
      played.push(paced.playedMs);
    }
    expect(times()).toEqual([0, 0, 0, 0, 20, 40, 1000, 1000, 1000, 1000, 1020, 1040]);
    expect(played).toEqual([0, 50, 120, 170, 240]);
  });

  test.each([
    ['moves the schedule', {}, [0, 50, 50, 50, 50, 70]],
    ['leaves a debt if told to', { maxCatchUpMs: 250 }, [0, 50, 50, 50, 50, 50]],
    ['still goes under skip', { whenLate: 'skip' }, [0, 50, 50, 50, 50, 50]],
    ['is dropped under a strict skip', { whenLate: 'skip', maxCatchUpMs: 0 }, [0, 50, 50, 50]],
  ])('an item 30 ms late %s', async (_name, options, expected) => {
    const { clock, times } = playLive([[20, 0], ...burst(5, 50)], { ...AUDIO, ...options });
    await clock.runFor(1000);
    expect(times()).toEqual(expected);
  });

  test('counts from an origin, before which nothing has been played', async () => {
    const { clock, paced, times } = play([20, 20], { ...AUDIO, origin: 100 });
    await clock.runFor(99);
    expect([times(), paced.playedMs]).toEqual([[40, 60], 0]);
  });

  test.each([
    [60, 120],
    [0, 120],
  ])('of %d ms ends the loop at %d', async (leadMs, endsAt) => {
    const { clock, paced, ended } = playLive(burst(6, 0), { ...AUDIO, leadMs });
    const endedAt = ended.then(() => clock.now());
    await clock.runFor(1000);
    expect([await endedAt, paced.playedMs]).toEqual([endsAt, endsAt]);
  });
});

describe('a pause, during which the listener plays on,', () => {
  /** Pauses 110 ms into the audio, and returns when the next items went, counted from the resume. */
  async function afterPause(pauseMs, options, { stacked = false, speed = 1 } = {}) {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base, speed });
    const clock = stacked ? new MediaClock({ clock: song }) : song;
    const sent = [];
    play(Array(50).fill(20), { leadMs: 60, ...options, clock }, () => sent.push(base.now()));
    await base.runFor(110 / speed);
    song.pause();
    await base.runFor(pauseMs);
    const [count, resumedAt] = [sent.length, base.now()];
    song.resume();
    await base.runFor(500);
    return sent.slice(count, count + 5).map((time) => time - resumedAt);
  }
  const STAMPS = { timeOf: (_, index) => index * 20 };

  test.each([
    ['is followed by a full buffer', 500, AUDIO, {}, [0, 0, 0, 0, 20]],
    ['is so with timestamps', 500, STAMPS, {}, [0, 0, 0, 0, 20]],
    ['is so under skip', 500, { ...AUDIO, whenLate: 'skip' }, {}, [0, 0, 0, 0, 20]],
    ['is so if it is the base’s', 500, AUDIO, { stacked: true }, [0, 0, 0, 0, 20]],
    ['if short, refills only what was played', 35, AUDIO, {}, [0, 0, 15, 35, 55]],
    ['counts at the clock’s speed', 15, AUDIO, { speed: 2 }, [0, 0, 10, 20, 30]],
    ['changes nothing with an origin', 500, { ...AUDIO, origin: 0 }, {}, [10, 30, 50, 70, 90]],
    ['cuts no rest short', 500, { timeOf: (_, index) => index * 400 }, {}, [230]],
  ])('%s', async (_name, pauseMs, options, setUp, expected) => {
    expect(await afterPause(pauseMs, options, setUp)).toEqual(expected);
  });

  test('ends the loop at the resume, if all was played meanwhile', async () => {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base });
    const { paced, ended } = play([20, 20, 20], { ...AUDIO, clock: song });
    const endedAt = ended.then(() => base.now());
    await base.runFor(10);
    song.pause();
    await base.runFor(500);
    song.resume();
    await base.runFor(500);
    expect([await endedAt, paced.playedMs, base.pending]).toEqual([510, 60, 0]);
  });
});

describe('playedMs', () => {
  test('stops when the loop is left', async () => {
    const { clock, paced } = playLive(burst(50, 0), AUDIO);
    await clock.runFor(333.5);
    await paced.return();
    await clock.runFor(1000);
    expect(paced.playedMs).toBe(333.5);
  });

  test('follows speed and pause, and a seek takes it neither back nor past what was yielded', async () => {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base, speed: 2 });
    const { paced } = playLive(burst(50, 0), { ...AUDIO, clock: song });
    await base.runFor(25);
    song.pause();
    await base.runFor(500);
    expect(paced.playedMs).toBe(50);
    song.seek(-1000);
    expect(paced.playedMs).toBe(50);
    song.seek(1000);
    expect(paced.playedMs).toBe(120);
  });

  test('counts from the first timestamp, and leaves out a break', async () => {
    const stamps = [1.8e12, 1.8e12 + 40, 5, 45];
    const { clock, paced } = play(stamps, { timeOf: itself, maxGapMs: 1000, leadMs: 60 });
    await clock.runFor(90);
    expect(paced.playedMs).toBe(90);
  });
});

describe('maxGapMs', () => {
  test.each([70_000, -70_000, 1e12])('leaves no gap where timestamps jump %d ms', async (jump) => {
    const frames = video(4, itself, (time) => (time < 2000 ? time : time + jump));
    for (const whenLate of ['skip', 'catch-up']) {
      const { clock, times } = playLive(frames, { timeOf: itself, whenLate, maxGapMs: 1000 });
      await clock.runFor(5000);
      expect(times()).toEqual(frames.map(([, arrival]) => arrival));
    }
  });

  test.each([
    ['a step of just that much is a wait', [0, 10, 110], {}, [0, 10, 110]],
    ['a first step has none to copy', [0, 500, 510], {}, [0, 0, 10]],
    ['one wild timestamp costs nothing', [0, 10, 9999, 30, 40], {}, [0, 10, 20, 30, 40]],
    ['a step back is not copied', [0, 50, 40, 900, 910], {}, [0, 50, 50, 50, 60]],
    ['the first item is no break', [5000, 5010], { origin: -4500 }, [500, 510]],
    ['a lead is kept', [0, 40, 900, 940], { leadMs: 50 }, [0, 0, 30, 70]],
  ])('%s', async (_name, stamps, options, expected) => {
    const { clock, times } = play(stamps, { timeOf: itself, maxGapMs: 100, ...options });
    await clock.runFor(1000);
    expect(times()).toEqual(expected);
  });

  test('a source that restarts after a silence is due as it arrives', async () => {
    const stamps = [5000, 5040, 0, 40];
    const arrivals = [0, 40, 3000, 3000].map((arrival, n) => [stamps[n], arrival]);
    const { clock, times } = playLive(arrivals, { ...SKIP, maxGapMs: 1000 });
    await clock.runFor(4000);
    expect(times()).toEqual([0, 40, 3000, 3040]);
  });
});

describe('skip', () => {
  const from2s = (change) => (time) => (time < 2000 ? time : change(time));
  const slipped = from2s((time) => time + 300);

  test.each([
    ['arrives 300 ms later', video(8, slipped), 2000],
    [
      'arrives later, with jitter',
      video(
        8,
        from2s((time) => time + 300 + ((time * 7) % 37)),
      ),
      2000,
    ],
    [
      'arrives later, in bursts',
      video(
        8,
        from2s((time) => 800 + time - (time % 400)),
      ),
      2500,
    ],
    [
      'arrives later, in long bursts',
      video(
        12,
        from2s((time) => 3000 + time - (time % 2000)),
      ),
      7100,
    ],
    [
      'sets its timestamps back',
      video(
        8,
        itself,
        from2s((time) => time - 70_000),
      ),
      2000,
    ],
  ])('finds a source again that %s', async (_name, frames, withinMs) => {
    const { clock, log, times } = playLive(frames, SKIP);
    await clock.runFor(20_000);
    expect(longestGap(times())).toSatisfy((ms) => ms > 1000 && ms < withinMs);
    expect(log.slice(-50).map(([stamp]) => stamp)).toEqual(
      frames.slice(-50).map(([stamp]) => stamp),
    );
  });

  test.each([
    ['there is an origin', slipped, { origin: 0 }, [1960, 1960]],
    ['the source is late for under a second', (t) => (t < 2800 ? slipped(t) : t), {}, [7960, 7960]],
    ['the source stalls and catches up', from2s((time) => Math.max(time, 6000)), {}, [7960, 7960]],
  ])('keeps its schedule if %s', async (_name, arrivalOf, options, last) => {
    const { clock, log } = playLive(video(8, arrivalOf), { ...SKIP, ...options });
    await clock.runFor(20_000);
    expect(log.at(-1)).toEqual(last);
  });

  test.each([
    ['at once', () => 0],
    ['slowly', () => 10],
    ['with another stall in the middle', (stamp) => (stamp === 3000 ? 3000 : 0)],
  ])('drops the backlog of its own stall, which is read %s', async (_name, readMs) => {
    const clock = new VirtualClock();
    async function* decode() {
      for await (const stamp of live(clock, video(20))) {
        if (readMs(stamp) > 0) await sleep(readMs(stamp), { clock });
        yield stamp;
      }
    }
    const stall = (stamp) => stamp === 1000 && clock.advance(8000);
    const { log } = play(decode(), { ...SKIP, clock }, stall);
    await clock.runFor(30_000);
    expect(log.at(-1)[0]).toBe(19_960);
    expect(Math.max(...log.map(([stamp, at]) => at - stamp))).toBeLessThanOrEqual(260);
  });

  test('finds a source again on a thread that is busy half of the time', async () => {
    const { clock, log } = playLive(video(5, slipped), SKIP);
    const work = () => {
      clock.advance(13);
      clock.schedule(clock.now() + 13, work);
    };
    work();
    await clock.runFor(6000);
    expect(log.at(-1)[0]).toBe(4960);
  });

  test('finds a source that slipped during its own stall', async () => {
    const stall = (stamp, clock) => stamp === 1000 && clock.advance(5000);
    const { clock, times } = playLive(video(10, slipped), SKIP, stall);
    await clock.runFor(20_000);
    expect(times().find((time) => time > 1000)).toBeLessThan(8000);
  });
});

describe('a paused clock', () => {
  test.each([
    ['an opening chord', [0, 0, 0], { origin: 0 }],
    ['a first item with no origin', [7, 7, 7], {}],
    ['a backlog', [-30, -20, -10], { origin: 0 }],
    ['items within the lead', [0, 20, 40], { leadMs: 60 }],
  ])('holds %s until it resumes', async (_name, items, options) => {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base, paused: true });
    const clock = new MediaClock({ clock: song });
    const runs = [song, clock].map((clock) => play(items, { timeOf: itself, clock, ...options }));
    await base.runFor(1000);
    expect(runs.map(({ log }) => log)).toEqual([[], []]);
    song.resume();
    await base.runFor(0);
    for (const { times } of runs) expect(times()).toEqual([0, 0, 0]);
  });

  test('holds the rest of a chord', async () => {
    const base = new VirtualClock();
    const song = new MediaClock({ clock: base });
    const { log } = play([0, 0, 0], { timeOf: itself, clock: song }, () => song.pause());
    await base.runFor(1000);
    expect(log).toHaveLength(1);
    song.resume();
    await base.runFor(1000);
    expect(log).toHaveLength(2);
  });
});
