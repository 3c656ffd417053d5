import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { MidiPlayer } from '../../../examples/recipes/midi-player';
import { root } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { runRecipe } from './run-recipe';

const { Midi } = createRequire(join(root, 'examples/recipes/package.json'))('@tonejs/midi');

/** Two beats of 500 ms and two of 250, with a chord first and a key struck twice, over a bass. */
function makeFile() {
  const midi = new Midi();
  const beat = midi.header.ppq;
  midi.header.tempos.push({ ticks: 0, bpm: 120 }, { ticks: 2 * beat, bpm: 240 });
  midi.header.update();
  const [tune, bass] = [midi.addTrack(), midi.addTrack()];
  for (const [at, keys] of [[60, 64], [62], [62], [67]].entries()) {
    for (const key of keys) tune.addNote({ midi: key, ticks: at * beat, durationTicks: beat });
  }
  bass.channel = 1;
  bass.addNote({ midi: 36, ticks: 0, durationTicks: 4 * beat });
  return midi.toArray();
}

/** `heard()` gives what was sent since it was last called, by time: + starts a key, - ends it. */
function load() {
  const clock = new VirtualClock();
  let log = {};
  const send = ([status, key]) => {
    const at = Math.round(clock.now());
    log[at] = `${log[at] ?? ''} ${status >= 0x90 ? '+' : '-'}${key}`.trim();
  };
  const heard = async (ms) => {
    await clock.runFor(ms);
    const result = log;
    log = {};
    return result;
  };
  return { clock, heard, player: new MidiPlayer(makeFile(), send, clock) };
}

test('it is silent until played, and then follows the file’s change of tempo', async () => {
  const { player, heard } = load();
  expect(await heard(1000)).toEqual({});
  player.play();
  player.play();
  expect(await heard(5000)).toEqual({
    1000: '+60 +64 +36',
    1500: '-60 -64 +62',
    2000: '-62 +62',
    2250: '-62 +67',
    2500: '-67 -36',
  });
});

test('a change of speed moves the note that it is waiting for', async () => {
  const { player, heard } = load();
  player.play();
  await heard(100);
  player.song.speed = 2;
  expect(Object.keys(await heard(5000))).toEqual(['300', '550', '675', '800']);
});

test('a pause ends the notes that sound, and the song goes on from there', async () => {
  const { player, heard } = load();
  player.play();
  await heard(500);
  player.pause();
  expect(await heard(3000)).toEqual({ 500: '-36 -62' });
  player.play();
  expect(await heard(5000)).toEqual({ 4000: '+62', 4250: '-62 +67', 4500: '-67' });
});

test('a seek plays nothing that it jumps over, and can go back after the end', async () => {
  const { player, heard } = load();
  player.play();
  await heard(100);
  player.seek(1200);
  expect(await heard(900)).toEqual({ 100: '-60 -64 -36', 150: '+67', 400: '-67' });
  player.seek(500);
  expect(await heard(600)).toEqual({ 1000: '+62', 1500: '-62 +62' });
});

test('a pause in the middle of a chord leaves no note on', async () => {
  for (let microtasks = 0; microtasks < 30; microtasks++) {
    const { player, heard } = load();
    player.play();
    for (let passed = 0; passed < microtasks; passed++) await null;
    player.pause();
    const sent = (await heard(100))[0] ?? '';
    expect(sent.split('+').length).toBe(sent.split('-').length);
  }
});

test('a seek while paused makes no sound', async () => {
  const { player, heard } = load();
  player.seek(1250);
  expect(await heard(100)).toEqual({});
  player.play();
  expect(await heard(1000)).toEqual({ 100: '+67', 350: '-67' });
});

test.each([
  [540, { 540: '-60 -64 +62', 1000: '-62 +62', 1250: '-62 +67', 1500: '-67 -36' }],
  [900, { 900: '-60 -64', 1000: '-62 +62', 1250: '-62 +67', 1500: '-67 -36' }],
  [1400, { 1400: '-60 -64 -62 -62', 1500: '-67 -36' }],
])('a stall of %d ms drops only stale starts, and the song keeps its time', async (ms, sent) => {
  const { clock, player, heard } = load();
  player.play();
  await heard(0);
  clock.advance(ms);
  expect(await heard(2000)).toEqual(sent);
});

test('on real time, a file plays to its end with no note ending early', async () => {
  const path = join(scratchFolder(), 'song.mid');
  writeFileSync(path, makeFile());
  // A busy machine can make the start of a note stale, but every end is sent.
  const output = await runRecipe('midi-player.ts', path, '5');
  const times = output.match(/^[\d.]+(?= ms: 12[89] )/gm).map(Number);
  const due = [500, 500, 1000, 1250, 1500, 1500];
  expect(times.map((time, index) => Math.min(time, due[index]))).toEqual(due);
});
