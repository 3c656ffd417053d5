// Replays frames with the faults of real ones through every timing system. To replay real ones too,
// name a folder of PresentMon CSV files in PRESENTMON_DIR.

import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CatchUpPacer, GameLoop } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import {
  DeltaSmoother,
  DisplayPacer,
  FixedTimestep,
  FrameScaler,
  FrameStats,
} from '../../lib/timing';
import { scratchFolder } from '../support/scratch';
import { faultyStreams } from './faulty-streams';
import { readCapture } from './presentmon';
import { gapsOf, limitFrames, R, sum } from './support';

const captures = [['generated frames', faultyStreams()]];
const folder = process.env.PRESENTMON_DIR;
if (folder) {
  const files = readdirSync(folder).filter((name) => /\.csv$/i.test(name));
  if (files.length === 0) throw new Error(`PRESENTMON_DIR has no CSV files: ${folder}`);
  captures.push(...files.map((file) => [file, readCapture(join(folder, file))]));
}

describe.each(captures)('%s', (_, capture) => {
  const streams = [...capture].filter(([, frames]) => frames.length > 1);

  /** Checks each swap chain twice: by when its frames were presented, and by when they were shown. */
  function replay(title, check) {
    test(title, async () => {
      expect(streams).not.toEqual([]);
      for (const [name, frames] of streams) {
        for (const field of ['presentedAt', 'shownAt']) {
          const stamps = frames.map((frame) => frame[field]).filter(Number.isFinite);
          if (stamps.length < 2) continue;
          const deltas = gapsOf(stamps);
          const totalMs = sum(deltas.map((deltaMs) => Math.max(0, deltaMs)));
          const that = (value) => expect(value, `${name}, ${field}`);
          await check({ stamps, deltas, totalMs, that });
        }
      }
    });
  }

  replay('DeltaSmoother always moves, and keeps time', ({ deltas, totalMs, that }) => {
    for (const refreshRate of [undefined, 60]) {
      const smoother = new DeltaSmoother({ refreshRate });
      const steps = deltas.map((deltaMs) => smoother.next(deltaMs));
      that(steps.filter((stepMs, n) => !(stepMs >= deltas[n] / 4 && stepMs >= 0))).toEqual([]);
      const refreshMs = 1000 / (smoother.refreshRate ?? 60);
      that(Math.abs(sum(steps) - totalMs)).toBeLessThan(refreshMs);
    }
  });

  replay('FixedTimestep keeps time', ({ deltas, totalMs, that }) => {
    const logic = new FixedTimestep({ tickRate: 60, jitterMs: 2 });
    const ticks = sum(deltas.map((deltaMs) => logic.advance(deltaMs)));
    that(Math.abs((ticks + logic.droppedTicks + logic.alpha) * R - totalMs)).toBeLessThan(2.001);
  });

  replay('FrameScaler counts whole frames as its factors add up', ({ deltas, that }) => {
    const scaler = new FrameScaler();
    const owed = deltas.map((deltaMs) => {
      scaler.update(deltaMs);
      return scaler.factor - scaler.wholeFrames;
    });
    that(Math.abs(sum(owed) - 0.5)).toBeLessThan(0.501);
  });

  replay('FrameStats counts every frame, and only time that passed', ({ stamps, that }) => {
    const recorder = new FrameStats({ periodMs: R, window: stamps.length });
    for (const time of stamps) recorder.record(time);
    const { frames, frameTimeMs } = recorder.stats();
    that(frames).toBe(stamps.length);
    that(frameTimeMs.mean * (frames - 1)).toBeCloseTo(Math.max(...stamps) - stamps[0], 1);
  });

  replay('limitAnimationFrames keeps time, with no empty step', ({ stamps, that }) => {
    for (const snap of ['none', 'down', 'up']) {
      const [first, ...rest] = limitFrames({ fps: 30, snap }, stamps).frames;
      const steps = rest.map(({ stepMs }) => stepMs);
      that(steps.filter((stepMs) => !(stepMs > 0))).toEqual([]);
      const spanMs = (rest.at(-1) ?? first).time - first.time;
      that(Math.abs(sum(steps) - spanMs)).toBeLessThan(2 * R);
    }
  });

  replay('DisplayPacer steps by whole refreshes', ({ stamps, that }) => {
    const pacer = new DisplayPacer();
    for (const [n, at] of stamps.slice(1).entries()) {
      const { id, presentAt, stepMs } = pacer.schedule(stamps[n]);
      that(presentAt).toBeGreaterThan(stamps[n]);
      that(stepMs / R).toBeCloseTo(Math.max(1, Math.round(stepMs / R)));
      pacer.presented({ id, at, readyAt: Math.min(at, stamps[n] + 5) });
    }
    that(pacer.stats().frames).toBe(stamps.length - 1);
  });

  replay('CatchUpPacer, with the frames as its work, stays in its budget', ({ deltas, that }) => {
    const clock = new VirtualClock();
    const pacer = new CatchUpPacer({ mode: 2, lookBack: 8, clock });
    for (const workMs of deltas.filter((deltaMs) => deltaMs > 0)) {
      clock.advance(workMs);
      const { durationMs } = pacer.paceSync();
      that(durationMs).toBeGreaterThan(R / 3 - 1e-6);
      that(durationMs).toBeLessThan(Math.max(workMs, R) + 1e-6);
    }
  });

  replay('GameLoop, with the frames as its work, accounts for each tick', async (stream) => {
    const clock = new VirtualClock();
    let last = { slot: 0 };
    const render = (_alpha, frame) => {
      last = frame;
      clock.advance(Math.max(0, stream.deltas[frame.count - 1] ?? 0));
    };
    const loop = new GameLoop({ tickRate: 60, clock, update() {}, render }).start();
    await clock.runFor(Math.min(stream.totalMs, 10_000) + R);
    await loop.stop();
    stream.that(loop.tick + loop.logic.droppedTicks).toBeCloseTo(last.slot);
  });
});

test('the reader takes what PresentMon writes, and names the line of anything else', () => {
  const file = join(scratchFolder(), 'capture.csv');
  const head = '\uFEFFProcessID,SwapChainAddress,MsBetweenPresents,MsUntilDisplayed\r\n';
  const read = (text) => {
    writeFileSync(file, text);
    return Object.fromEntries(readCapture(file));
  };
  expect(read(`${head}1,0xA,NA,5\r\n2,0xA,3,1\r\n1,0xA,16,NA\r\n`)).toEqual({
    '1 0xA': [
      { presentedAt: 0, shownAt: 5 },
      { presentedAt: 16, shownAt: NaN },
    ],
    '2 0xA': [{ presentedAt: 3, shownAt: 4 }],
  });
  expect(() => read(`${head}1,0xA,16,5,2\r\n`)).toThrow(/on line 2/);
  expect(() => read('time;frame\n')).toThrow(/has no ProcessID/);
});
