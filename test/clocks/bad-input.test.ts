import { expect, it } from 'vitest';
import { FrameLimiter, MediaClock, SyncedClock, sleepSync } from '../../lib';
import { VirtualClock } from '../../lib/testing';

const RANGE = 'ERR_OUT_OF_RANGE';
const TYPE = 'ERR_INVALID_ARG_TYPE';

const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

/** What a clock goes on to do after `disturb`. */
function future(disturb) {
  const base = new VirtualClock();
  const song = new MediaClock({ clock: base, speed: 2 });
  const synced = new SyncedClock({ clock: base });
  const seen = [];
  for (let n = 1; n <= 20; n++) {
    base.advance(100);
    synced.observe(n * 100.1);
    if (n === 10) disturb({ song, synced });
    seen.push(song.now(), song.speed, synced.now(), synced.aheadMs, synced.status());
  }
  return seen;
}

const ping = (changes) => (clocks) =>
  clocks.synced.observeRoundTrip({ sentAt: 900, time: 950, receivedAt: 1000, ...changes });

it.each([
  ['a NaN reading', ({ synced }) => synced.observe(NaN), RANGE, 'time'],
  ['a reading as text', ({ synced }) => synced.observe('5'), TYPE, 'time'],
  ['a reading in nanoseconds', ({ synced }) => synced.observe(1.8e18), RANGE, 'time'],
  ['a reading at NaN', ({ synced }) => synced.observe(5, NaN), RANGE, 'at'],
  ['a reading at Date.now()', ({ synced }) => synced.observe(5, 1.8e12), RANGE, 'base clock'],
  ['no ping', ({ synced }) => synced.observeRoundTrip(null), TYPE, 'sentAt, time and receivedAt'],
  ['a reply before its ping', ping({ receivedAt: 899 }), RANGE, 'no earlier than sentAt'],
  ['a ping with no time', ping({ time: undefined }), TYPE, 'time'],
  ['a ping sent at Date.now()', ping({ sentAt: 1.8e12 }), RANGE, 'base clock'],
  ['an endless aheadMs', ({ synced }) => (synced.aheadMs = Infinity), RANGE, 'aheadMs'],
  ['a misspelt aheadMs', ({ synced }) => (synced.aheadMs = 'Auto'), TYPE, "or 'auto'"],
  ['a speed of 0', ({ song }) => (song.speed = 0), RANGE, 'pause()'],
  ['a negative speed', ({ song }) => (song.speed = -1), RANGE, 'speed'],
  ['a speed as text', ({ song }) => (song.speed = '2'), TYPE, 'speed'],
  ['a seek to NaN', ({ song }) => song.seek(NaN), RANGE, 'time'],
  ['converting NaN', ({ song }) => song.toBase(NaN), RANGE, 'time'],
])('refuses %s, and changes nothing', (_, act, code, text) => {
  const after = future((clocks) => expect(() => act(clocks)).toThrow(failure(code, text)));
  expect(after).toEqual(future(() => {}));
});

it.each([
  [MediaClock, { speed: 0 }, RANGE, 'speed'],
  [MediaClock, { paused: 1 }, TYPE, 'paused'],
  [MediaClock, { rate: 2 }, 'ERR_UNKNOWN_OPTION', 'rate'],
  [MediaClock, { clock: Date }, TYPE, 'clock'],
  [SyncedClock, { maxSlew: 5 }, RANGE, 'maxSlew'],
  [SyncedClock, { jumpMs: 0 }, RANGE, 'jumpMs'],
  [SyncedClock, { onJump: 1 }, TYPE, 'onJump'],
  [SyncedClock, null, TYPE, 'options'],
])('refuses to make a %o with %o', (Kind, options, code, text) => {
  expect(() => new Kind(options)).toThrow(failure(code, text));
});

it('refuses to block on a paused clock, and blocks as planned once it runs', () => {
  const clock = new MediaClock({ clock: new VirtualClock() });
  const limiter = new FrameLimiter({ periodMs: 10, clock });
  limiter.waitSync();
  clock.pause();
  expect(() => limiter.waitSync()).toThrow(failure('ERR_INVALID_STATE', 'paused'));
  expect(() => sleepSync(1, { clock })).toThrow(failure('ERR_INVALID_STATE', 'paused'));
  clock.resume();
  expect(limiter.waitSync()).toMatchObject({ count: 2, time: 20, stepMs: 10, miss: null });
});
