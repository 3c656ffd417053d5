import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { advise, formatFindings } from '../../lib/cli/doctor';
import { measureTick } from '../../lib/cli/timer-tick';
import { runCommand } from '../support/run-node';
import { findOnPath, need } from '../support/tools';

const DOCTOR = ['dist/cli/main.js', 'doctor'];

describe.concurrent('doctor, on this machine', () => {
  test('reports in words', async ({ expect }) => {
    const { code, stdout } = await runCommand(process.execPath, DOCTOR);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /Clock.*\nTimer.*\nTick .*measured.*claims.*\nAsync wakes +\d[\s\S]*CPU quota[\s\S]*Real-time limit[\s\S]*'realtime'[\s\S]*What to change\n- /,
    );
  });

  test('reports as JSON, with no path in it', async ({ expect }) => {
    const { code, stdout } = await runCommand(process.execPath, [...DOCTOR, '--json']);
    expect(code).toBe(0);
    const report = JSON.parse(stdout);
    expect(report).toMatchObject({
      version: 1,
      backend: { backend: 'native' },
      timer: { claimedTickMs: report.backend.resolutionMs },
      overshootMs: { async: { p50: expect.any(Number) }, blocking: { p50: expect.any(Number) } },
      priorities: [{ requested: 'high' }, { requested: 'realtime' }],
      advice: expect.arrayContaining([expect.any(String)]),
    });
    expect(report.timer.shortestSleepMs).toBeGreaterThanOrEqual(0.05);
    expect(stdout).not.toContain('frame_pacer.node');
  });

  test.runIf(process.platform === 'linux')('finds a real-time limit', async (context) => {
    const prlimit = need(context, findOnPath('prlimit'), 'prlimit (apt-get install util-linux)');
    const args = ['--rttime=150000', process.execPath, ...DOCTOR, '--json'];
    const { realtimeLimitMs, priorities } = JSON.parse((await runCommand(prlimit, args)).stdout);
    context.expect(realtimeLimitMs).toBe(150);
    context.expect(priorities[1].reason).toMatch(/RLIMIT_RTTIME/);
  });
});

describe('measuring the tick', () => {
  /** A clock whose sleeps end on a grid, if it has a tick, and are then held up by each delay in turn. */
  function clockWith(tickMs, delaysMs) {
    let time = 1234.567;
    let sleeps = 0;
    return {
      now: () => time,
      sleepUntilSync(deadline) {
        const due = tickMs ? Math.ceil(deadline / tickMs) * tickMs : deadline;
        time = due + delaysMs[sleeps++ % delaysMs.length];
      },
    };
  }
  const between = (min, max) => fc.double({ min, max, noNaN: true });
  /** Delays within a tenth of `typicalMs`, and one stall. */
  const delays = (typicalMs, shares) => [...shares.map((share) => share * typicalMs), 3];
  const shares = fc.array(between(0.9, 1.1), { minLength: 20, maxLength: 20 });

  test('finds a tick, whatever the delay on top of it', () => {
    const tick = fc.constantFrom(0.504, 1, 4, 10, 15.625);
    const property = fc.property(tick, between(0, 0.15), shares, (tickMs, delayMs, shares) => {
      const { measuredTickMs } = measureTick(clockWith(tickMs, delays(delayMs, shares)));
      expect(Math.abs(measuredTickMs - tickMs)).toBeLessThan(0.031);
    });
    fc.assert(property);
  });

  test('does not take a slow wake for a tick', () => {
    const property = fc.property(between(0.005, 2), shares, (delayMs, shares) => {
      const { measuredTickMs, shortestSleepMs } = measureTick(
        clockWith(0, delays(delayMs, shares)),
      );
      expect(measuredTickMs).toBeNull();
      expect(Math.abs(shortestSleepMs - 0.05 - delayMs)).toBeLessThan(0.11 * delayMs);
    });
    fc.assert(property);
  });
});

const wakes = { p50: 0.05, p90: 0.1, max: 1 };
const healthy = {
  machine: { cores: 4 },
  backend: { fallbackReason: null, resolutionMs: 0 },
  clockSource: 'tsc',
  timer: { claimedTickMs: 0, measuredTickMs: null, shortestSleepMs: 0.06 },
  quotaCores: null,
  loadAverage: 0.1,
  realtimeLimitMs: null,
  overshootMs: { async: wakes, blocking: wakes },
  priorities: [{ granted: 'high' }],
};

test.each([
  [{}, /^Tick +none measured \(.* 60.0 µs\); the system claims high resolution$/m],
  [{ timer: { claimedTickMs: 1, measuredTickMs: 0.50412 } }, /0.504 ms measured; .* claims 1 ms/],
  [{ realtimeLimitMs: 200 }, /^Real-time limit +200 ms/m],
])("doctor's words for %j", (change, words) => {
  expect(formatFindings({ ...healthy, ...change })).toMatch(words);
});

test.each([
  [{}, /^Nothing/],
  [{ backend: { fallbackReason: 'no file', resolutionMs: 1 } }, /addon is not in use \(no file\)/],
  [{ timer: { claimedTickMs: 1, measuredTickMs: 15.625 } }, /every 15.6 ms/],
  [{ clockSource: 'hpet' }, /hpet/],
  [{ quotaCores: 0.5 }, /quota/],
  [{ realtimeLimitMs: 200 }, /ulimit -R/],
  [{ loadAverage: 8 }, /setThreadPriority\('high'\)/],
  [{ loadAverage: 8, priorities: [{ granted: 'realtime' }] }, /setThreadPriority\('high'\)/],
  [{ overshootMs: { async: { p90: 2 } } }, /virtual machine/],
])("doctor's advice for %j", (change, advice) => {
  expect(advise({ ...healthy, ...change })).toEqual([expect.stringMatching(advice)]);
});
