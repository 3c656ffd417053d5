// What recording and profiling cost one paced loop, in jitter and in CPU.

import { FrameLimiter, now } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';
import { cpuMs, median, printTable } from './support';

const ROUNDS = 10;
const FPS = 240;
const FRAMES = 120;
const MODES = { 'Not recording': undefined, Recording: {}, 'With `profile`': { profile: true } };

async function runRound(options: object | undefined): Promise<number[]> {
  const began = now();
  const recording = options && recordFrames(options);
  const [startMs, cpuBefore] = [now() - began, cpuMs()];
  const stamps: number[] = [];
  await new Promise((resolve) => {
    const limiter = new FrameLimiter({ fps: FPS });
    limiter.start(() => stamps.push(now()) === FRAMES && resolve(limiter.stop()));
  });
  const cpuPercent = (100 * (cpuMs() - cpuBefore)) / (now() - began - startMs);
  await recording?.stop();
  const jitters = stamps.slice(1).map((at, index) => at - (stamps[index] as number) - 1000 / FPS);
  return [1000 * median(jitters.map(Math.abs)), cpuPercent, startMs];
}

async function main(): Promise<void> {
  const modes = Object.entries(MODES).map(([name, options]) => {
    return { name, options, rounds: [] as number[][] };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { options, rounds } of modes) rounds.push(await runRound(options));
  }
  const rows = modes.map(({ name, rounds }) => [
    name,
    ...[0, 1, 2].map((at) => median(rounds.map((figures) => figures[at] as number)).toFixed(1)),
  ]);
  const method = `An empty loop at ${FPS} fps: medians of ${ROUNDS} rounds in turn of ${FRAMES} frames.`;
  printTable('Cost', method, [['', 'Median jitter, µs', 'CPU, %', 'To start, ms'], ...rows]);
}

main();
