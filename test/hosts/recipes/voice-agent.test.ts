import { PassThrough, Readable } from 'node:stream';
import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { BYTES_PER_MS, speak } from '../../../examples/recipes/voice-agent';
import { runRecipe } from './run-recipe';

const silence = (ms) => Buffer.alloc(ms * BYTES_PER_MS);

/** Speaks to a listener who plays each frame as soon as the one before it ends. */
function call(speech, bargeIn = new AbortController()) {
  const clock = new VirtualClock();
  const listener = { frames: [], underruns: 0, endsAt: undefined, texts: [] };
  const send = (data) => {
    if (typeof data === 'string') return listener.texts.push(data);
    if (clock.now() > listener.endsAt) listener.underruns += 1;
    listener.endsAt = Math.max(listener.endsAt ?? 0, clock.now()) + data.length / BYTES_PER_MS;
    listener.frames.push(data);
  };
  const heard = speak(speech, { send }, { signal: bargeIn.signal, clock });
  return { clock, listener, bargeIn, heard };
}

test('every whole sample goes once, in 20 ms frames, however the bursts are cut', async () => {
  const bytes = Buffer.from(Array.from({ length: 2401 }, (_, index) => index % 251));
  const cuts = [0, 1, 1, 8, 2001, 2401];
  const bursts = cuts.slice(1).map((to, n) => bytes.subarray(cuts[n], to));
  const { clock, listener, heard } = call(Readable.from(bursts));
  await clock.runFor(100);
  expect(listener.frames.map(({ length }) => length)).toEqual([960, 960, 480]);
  expect(Buffer.concat(listener.frames)).toEqual(bytes.subarray(0, 2400));
  expect([await heard, listener.texts]).toEqual([50, []]);
});

test.each([
  [35, false],
  [90, true],
])('stalls of %d ms are heard: %s', async (stallMs, isHeard) => {
  const { clock, listener, heard } = call(Readable.from([silence(3000)]));
  for (let stall = 0; stall < 100; stall++) {
    await clock.runFor(stall % 23);
    clock.advance(stallMs);
  }
  await clock.runFor(1000);
  expect([listener.underruns > 0, await heard]).toEqual([isHeard, 3000]);
});

test.each([
  ['in the first sentence', 123.5, 123.5],
  ['in the silence after it', 700, 200],
  ['in the second sentence', 1047, 247],
])('a barge-in %s tells what was heard, and closes the speech', async (_name, at, heardMs) => {
  const speech = new PassThrough();
  const { clock, listener, bargeIn, heard } = call(speech);
  for (const time of [0, 1000]) clock.schedule(time, () => void speech.write(silence(200)));
  await clock.runFor(at);
  bargeIn.abort();
  expect([await heard, listener.texts, speech.destroyed]).toEqual([heardMs, ['clear'], true]);
});

test('a barge-in before the reply sends nothing', async () => {
  const [speech, bargeIn] = [new PassThrough(), new AbortController()];
  bargeIn.abort();
  const { listener, heard } = call(speech, bargeIn);
  expect([await heard, listener.frames, speech.destroyed]).toEqual([0, [], true]);
});

test('an error of the synthesizer reaches the caller', async () => {
  const speech = new PassThrough();
  const { heard } = call(speech);
  speech.destroy(new Error('planted'));
  await expect(heard).rejects.toThrow('planted');
});

test('over a real socket, a barge-in stops the reply within the lead', async () => {
  const output = await runRecipe('voice-agent.ts');
  const sentMs = 20 * Number(output.match(/got (\d+) frames, and then "clear"/)[1]);
  const heardMs = Number(output.match(/after ([\d.]+) ms/)[1]);
  expect(sentMs - heardMs).toSatisfy((ms) => ms >= 0 && ms <= 80.1);
});
