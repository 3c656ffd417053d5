import { beforeAll, describe, expect, test } from 'vitest';
import { ALL_ON_TIME, everywhere, HOSTS, ON_TIME, play, WAKERS } from './scenario';

describe.each(HOSTS)('%s', (host) => {
  describe.each([
    ['the addon', {}],
    ["the addon's thread waker", { waker: 'thread' }],
    ['the JavaScript back end', { backend: 'js' }],
  ])('with %s', (_name, options) => {
    // Electron ends a worker on any uncaught error, even one that has a handler.
    const survivesErrors = host !== 'worker';
    let report = {};
    beforeAll(async () => {
      const probes = ['describe', 'pace', 'clockGapMs', 'busyShareAsleep'];
      if (survivesErrors) probes.push('throwInFrame');
      report = (await play('probe', { [host]: [...probes, 'overrun'] }, options))[host];
    });

    test('delivers frames in every way, and none early', () => {
      const type = host === 'main' ? 'browser' : host;
      expect(report.describe).toMatchObject({ type, backend: 'native', ...options });
      expect(report.pace).toEqual(ALL_ON_TIME);
    });

    test('keeps now() on the timeline of performance.now()', () => {
      expect(report.clockGapMs).toBeLessThan(0.25);
    });

    test('counts a sleep as idle time', () => {
      expect(report.busyShareAsleep).toBeLessThan(0.8);
    });

    test('leaves the event loop free when every frame overruns', () => {
      expect(report.overrun).toBe('running');
    });

    if (!survivesErrors) return;
    test('stops only the limiter whose callback threw', () => {
      const expected = { message: 'Thrown in a frame', state: 'stopped', other: ON_TIME };
      expect(report.throwInFrame).toEqual(expected);
    });
  });
});

describe.each(['utility', 'worker', 'renderer'])('%s, asked by the main process', (host) => {
  let report = {};
  beforeAll(async () => {
    report = await play('askFromMain', host);
  });

  test('shares its timeline through hrtime', () => {
    const [before, there, after] = report.times;
    expect(there).toBeGreaterThan(before);
    expect(there).toBeLessThan(after);
  });

  test('wakes from a wait that began while its event loop was idle', () => {
    expect(Math.min(...report.sleptMs)).toBeGreaterThanOrEqual(5);
  });
});

describe.each(WAKERS)('quitting in mid-wait, %s waker', (waker) => {
  test.each(['app.quit', 'app.exit', 'process.exit'])('%s ends every process', async (ending) => {
    const { main, utility, renderer } = await play('probe', everywhere('beginWaiting'), {
      waker,
      ending,
    });
    expect(new Set([main, utility, renderer].map((host) => host.beginWaiting)).size).toBe(3);
  });
});

test('quitting is not held up by a worker and a utility process that block', async () => {
  const blocking = ['beginWaiting', 'blockForAnHour'];
  const report = await play('probe', { worker: blocking, utility: blocking });
  expect(report.utility.beginWaiting).not.toBe(report.worker.beginWaiting);
});
