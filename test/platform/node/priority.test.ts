import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { copy } from '../../../scripts/support/copy';
import { evaluate, root, runCommand } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { findOnPath, need } from '../../support/tools';
import { needPrivilege } from './privilege';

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
    async ([level, setting], context) => {
      needPrivilege(context, level);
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
      expect(result.outcome.reason).toMatch(/CAP_SYS_NICE|RLIMIT_RTTIME/);
    expect(result.normal).toEqual({ requested: 'normal', granted: 'normal', reason: null });
    expect(result.after).toBe('0/5');
  });

  test.for(['200000', '200000:'])(
    "under prlimit --rttime=%s, 'realtime' gives way to 'high' and a long frame is survived",
    async (limit, context) => {
      needPrivilege(context, 'high');
      const prlimit = need(context, findOnPath('prlimit'), 'prlimit (apt-get install util-linux)');
      const script = `console.log(JSON.stringify(require('frame-pacer').setThreadPriority('realtime')));
        const before = process.cpuUsage();
        while (process.cpuUsage(before).user + process.cpuUsage(before).system < 300_000);`;
      const result = await runCommand(prlimit, [
        `--rttime=${limit}`,
        process.execPath,
        '-e',
        script,
      ]);
      expect(result).toMatchObject({ code: 0, signal: null });
      expect(JSON.parse(result.stdout)).toEqual({
        requested: 'realtime',
        granted: 'high',
        reason: expect.stringMatching(/RLIMIT_RTTIME.* 200000 microseconds/),
      });
    },
  );

  test.for(['two files', 'two loads of one file'])(
    'two copies of the package, as %s, restore the thread in every order',
    async (kind, context) => {
      needPrivilege(context, 'high');
      const second = kind === 'two files' ? scratchFolder() : root;
      for (const name of second === root ? [] : ['package.json', 'dist', 'prebuilds']) {
        copy(join(root, name), join(second, name));
      }
      const { before, raised, ends } = await evaluate(
        `${probes}
         pacer.now();
         for (const file of Object.keys(require.cache)) delete require.cache[file];
         const copies = { a: pacer, b: require(${JSON.stringify(second)}) };
         const [before] = threads();
         const raised = [], ends = [];
         for (const level of ['high', 'realtime']) {
           // A copy's first turn raises the thread, and its second restores it.
           for (const order of ['aabb', 'abab', 'abba', 'baab', 'baba', 'bbaa']) {
             [...order].forEach((name, turn) => {
               const raises = order.indexOf(name) === turn;
               copies[name].setThreadPriority(raises ? (name === 'a' ? 'high' : level) : 'normal');
               if (raises) raised.push(threads()[0]);
             });
             ends.push(threads()[0]);
           }
         }
         return { before, raised, ends };`,
      );
      expect(raised).not.toContain(before);
      expect(ends).toEqual(Array(12).fill(before));
    },
  );
});
