// In a working program, the thread sleeps before each deadline. To libuv it is then busy.

import { expect, onTestFinished, test } from 'vitest';
import { FrameLimiter } from '../../lib';
import { evidenceOf, makeTables } from '../../lib/trace/evidence';
import { missesOf } from '../../lib/trace/explain/misses';
import { Recorder } from '../../lib/trace/recorder';
import { workingProgram } from '../support/working-program';

/** Gives a program that has learnt its hold, and the misses since. `script.lateMs` delays a hold. */
async function heldProgram() {
  const script = { lateMs: 0 };
  // Only a hold is a sleep of a few milliseconds.
  const wakeFor = (time, from) => time + 0.03 + (time - from < 4 ? script.lateMs : 0);
  const program = workingProgram({ wakeFor });
  program.loop({ fps: 50, origin: 0, name: 'held' }, 1);
  await program.run(3000, 600, 0.5);
  const recorder = new Recorder(makeTables(1000), false, () => {});
  onTestFinished(() => recorder.close());
  const misses = () => missesOf(evidenceOf(recorder.thread, recorder.tables));
  return { ...program, script, misses };
}

test('a hold is no stall', async () => {
  const { run, misses } = await heldProgram();
  expect((await run(500)).holdsMs.length).toBeGreaterThan(20);
  expect(misses()).toEqual([]);
});

test('a hold that the OS ends late is not the work of a frame that was awaiting', async () => {
  const { os, clock, run, script, misses } = await heldProgram();
  const reply = () => new Promise((done) => os.deliver(os.time + 12, done));
  new FrameLimiter({ fps: 50, origin: 10, spinMs: 0, name: 'awaiting', clock }).start(reply);
  script.lateMs = 3;
  await run(100);
  const kinds = misses().map(({ name, culprit }) => `${name} ${culprit.kind}`);
  expect([...new Set(kinds)]).toEqual(['held os']);
});
