import { describe, expect, test } from 'vitest';
import { evaluate } from '../support/run-node';

/** Defines threads(), which lists "policy/nice" for each thread, and child(), for a new process. */
const probes = `
  const fs = require('node:fs');
  const read = (stat) => { const f = stat.split(') ')[1].split(' '); return f[38] + '/' + f[16]; };
  const threads = () => fs.readdirSync('/proc/self/task').map((id) => read(fs.readFileSync('/proc/self/task/' + id + '/stat', 'utf8')));
  const child = () => read(require('node:child_process').execSync('cat /proc/self/stat', { encoding: 'utf8' }));
  const settle = async () => { for (let n = 0; n < 5; n++) await pacer.sleep(5); };`;

describe.runIf(process.platform === 'linux')('setThreadPriority on Linux', () => {
  test.for([
    ['high', '0/-10'],
    ['realtime', '1/0'],
  ])(
    "'%s' covers the thread and its waker, no child, and is undone by 'normal'",
    async ([level, setting], { skip }) => {
      const result = await evaluate(
        `${probes}
         await settle();
         const before = threads();
         const outcome = pacer.setThreadPriority('${level}');
         await settle();
         const raised = threads().filter((thread) => thread !== before[0]);
         const inherited = child();
         pacer.setThreadPriority('normal');
         await settle();
         return { outcome, before, raised, inherited, after: threads() };`,
        { env: { FRAME_PACER_WAKER: 'thread' } },
      );
      skip(result.outcome.reason !== null, `needs a privilege: ${result.outcome.reason}`);
      expect(result.outcome).toEqual({ requested: level, granted: level, reason: null });
      expect(result.raised).toEqual([setting, setting]);
      expect(result.inherited).toBe('0/0');
      expect(result.after).toEqual(result.before);
    },
  );

  test("lacking the privilege is no error, and 'normal' restores the host's own nice value", async () => {
    const result = await evaluate(
      `${probes}
       pacer.now();
       require('node:os').setPriority(5);
       if (process.getuid() === 0) process.setuid(65534);
       const outcome = pacer.setThreadPriority('realtime');
       return { outcome, normal: pacer.setThreadPriority('normal'), after: threads()[0] };`,
    );
    if (result.outcome.granted !== 'realtime')
      expect(result.outcome.reason).toMatch(/CAP_SYS_NICE/);
    expect(result.normal).toEqual({ requested: 'normal', granted: 'normal', reason: null });
    expect(result.after).toBe('0/5');
  });
});
