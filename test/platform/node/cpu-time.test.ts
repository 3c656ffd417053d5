import { expect, test } from 'vitest';
import { evaluate } from '../../support/run-node';

/** Stops Node's count, as Windows does for 15.625 ms at a time, in a host with no idle time. */
const SET_UP = `
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  process.versions.deno = '2';
  const { cpuUsage } = process;
  const usedMs = () => (cpuUsage().user + cpuUsage().system) / 1000;
  process.cpuUsage = () => ({ user: 0, system: 0 });
  const { idleCounter, processCpuMs } = require('./dist/platform/node/busy-time');
  const busyMs = () => -idleCounter(() => 0).idleTime;`;

test("CPU time comes from the addon, and another thread's work is not this one's", async () => {
  const { own, others } = await evaluate(
    `${SET_UP}
     const measure = async (work) => {
       const [busy, total] = [busyMs(), processCpuMs()];
       await work();
       return { busy: busyMs() - busy, total: processCpuMs() - total };
     };
     const pbkdf2 = require('node:util').promisify(require('node:crypto').pbkdf2);
     const own = await measure(() => { for (const end = usedMs() + 100; usedMs() < end; ); });
     const others = await measure(() => pbkdf2('a', 'b', 400_000, 64, 'sha512'));
     return { own, others };`,
    { env: { FRAME_PACER_BACKEND: 'native' } },
  );
  expect(own.total).toBeGreaterThan(80);
  expect(own.busy).toBeGreaterThan(20);
  expect(others.busy).toBeLessThan(others.total / 2);
});

test.each([{ FRAME_PACER_BACKEND: 'js' }, { FRAME_PACER_ADDON: 'missing.node' }])(
  'with %o, CPU time comes from Node',
  async (env) => {
    const body = `${SET_UP}
      process.cpuUsage = () => ({ user: 5000, system: 2000 });
      return [busyMs(), processCpuMs()];`;
    expect(await evaluate(body, { env })).toEqual([7, 7]);
  },
);
