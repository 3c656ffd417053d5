import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loop, MAIN, OUT, project, REQUIRE } from '../support/record-project';

/** It prints each signal and each line of input, and ends when it reads "quit". */
const PROGRAM = `${REQUIRE}
  const heard = [];
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']) {
    process.on(signal, () => console.log('got ' + heard.push(signal)));
  }
  require('node:readline').createInterface({ input: process.stdin }).on('close', process.exit).on('line', (line) => {
    console.log('heard [' + heard + '] at ' + line);
    if (line === 'quit') process.exit(7);
  });
  ${loop('room', "console.log(['up', process.pid, process.ppid, 'ok'].join(' '))")}`;

/** It closes its terminal, since Node would abort on exit if that had hung up. */
const ENDS_SLOWLY = `${REQUIRE}
  process.on('exit', () => [0, 1, 2].forEach((fd) => require('node:fs').closeSync(fd)));
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => setTimeout(process.exit, 100, 7));
  ${loop('room', "console.log('up 0 0 ok')")}`;

/** Far longer than the command takes to pass a signal on, and than it takes two for one. */
const SETTLE_MS = 500;
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Starts a process in a group of its own. */
function start({ cwd, env }, command, args) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: true });
  const closed = once(child, 'close');
  onTestFinished(() => {
    if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGKILL');
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const prints = (pattern) => until(() => output.match(pattern) ?? expect.fail(output));
  const type = (text) => child.stdin.write(text);
  return {
    child,
    closed,
    prints,
    type,
    pids: async () => (await prints(/up (\d+) (\d+) ok/)).slice(1).map(Number),
    async quit() {
      await prints(/got 1/);
      await delay(SETTLE_MS);
      type('quit\n');
      return (await prints(/heard \[(.*)\] at quit/))[1];
    },
  };
}

const record = (place, ...args) => start(place, process.execPath, [MAIN, 'record', ...args]);
const ps = (...args) => execFileSync('ps', args, { encoding: 'utf8' });
const stateOf = (pid) => {
  const states = ps('-A', '-o', 'pid=,stat=');
  return new RegExp(`^ *${pid} +([^Z])`, 'm').exec(states)?.[1] ?? 'gone';
};
const childrenOf = (pid) =>
  [...ps('-A', '-o', 'pid=,ppid=').matchAll(new RegExp(`^ *(\\d+) +${pid}$`, 'gm'))].map(([, id]) =>
    Number(id),
  );

describe.skipIf(process.platform === 'win32')('signals under record', () => {
  test.each([
    ['the group', (pid, signal) => process.kill(-pid, signal)],
    ['the command', (pid, signal) => process.kill(pid, signal)],
  ])('each that is sent to %s arrives once', async (_, send) => {
    const signals = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'];
    const run = record(project({ 'a.js': PROGRAM }), 'node', 'a.js');
    await run.pids();
    for (const signal of signals) send(run.child.pid, signal);
    await run.prints(/got 6/);
    expect((await run.quit()).split(',').sort()).toEqual(signals);
    expect(await run.closed).toEqual([7, null]);
    await run.prints(/frame-pacer recorded/);
  });

  test('one that a supervisor sends to every process in turn arrives once, and so does the next', async () => {
    const run = record(project({ 'a.js': PROGRAM }), 'node', 'a.js');
    await run.pids();
    for (const pid of [run.child.pid, ...childrenOf(run.child.pid)]) process.kill(pid, 'SIGTERM');
    await delay(2 * SETTLE_MS);
    run.child.kill('SIGTERM');
    await run.prints(/got 2/);
    expect(await run.quit()).toBe('SIGTERM,SIGTERM');
  });

  // A stall of this test between the two would make them two signals.
  test('a Ctrl+C that a launcher sends again arrives once', { retry: 2 }, async () => {
    const run = record(project({ 'a.js': PROGRAM }), 'node', 'a.js');
    await run.pids();
    process.kill(-run.child.pid, 'SIGINT');
    await run.prints(/got 1/);
    run.child.kill('SIGINT');
    expect(await run.quit()).toBe('SIGINT');
  });

  test('one to the group reaches a program that has left it', async () => {
    const leave = 'import os; os.setpgid(0, 0); os.execvp("node", ["node", "a.js"])';
    const run = record(project({ 'a.js': PROGRAM }), 'python3', '-c', leave);
    await run.pids();
    process.kill(-run.child.pid, 'SIGTERM');
    expect(await run.quit()).toBe('SIGTERM');
  });

  test('they still arrive once the witness has been killed', async () => {
    const run = record(project({ 'a.js': PROGRAM }), 'node', 'a.js');
    await run.pids();
    const witness = childrenOf(run.child.pid).find((pid) =>
      ps('-o', 'args=', '-p', pid).includes('WITNESS'),
    );
    process.kill(witness, 'SIGKILL');
    await until(() => expect(childrenOf(run.child.pid)).not.toContain(witness));
    run.child.kill('SIGTERM');
    expect(await run.quit()).toBe('SIGTERM');
    expect(await run.closed).toEqual([7, null]);
  });

  test('SIGKILL to the command leaves the recording, and no process or other file', async () => {
    const place = project({
      'a.js': REQUIRE + loop('room', "console.log('up'); setTimeout(process.exit, 30_000)"),
    });
    const run = record(place, ...OUT, 'node', 'a.js');
    await run.prints(/up/);
    const children = childrenOf(run.child.pid);
    run.child.kill('SIGKILL');
    await until(() => expect(children.map(stateOf)).toEqual(['gone', 'gone', 'gone']));
    expect([place.litter(), place.saved()[0]]).toEqual([[], 'room 1']);
  });

  test('two more, and no hang-up, end a summary that holds its thread, and cleans up', async () => {
    // A journal that is a pipe with no writer is never read to its end.
    const block = `const { folder } = JSON.parse(process.env.FRAME_PACER_RECORD);
      require('node:child_process').execFileSync('mkfifo', [folder + '/0-0-0.000000000']);`;
    const place = project({
      'a.js': REQUIRE + block + loop('room', "console.log('up ' + process.pid + ' 0 ok')"),
      'ticks.csv': 'old',
    });
    const run = record(place, ...OUT, 'node', 'a.js');
    const [program] = await run.pids();
    process.kill(-run.child.pid, 'SIGINT');
    await until(() => expect(stateOf(program)).toBe('gone'));
    for (const signal of ['SIGHUP', 'SIGHUP', 'SIGINT']) {
      await delay(SETTLE_MS);
      process.kill(-run.child.pid, signal);
    }
    await run.prints(/Ctrl\+C again gives up/);
    await delay(SETTLE_MS);
    expect([run.child.exitCode, run.child.signalCode]).toEqual([null, null]);
    process.kill(-run.child.pid, 'SIGINT');
    expect(await run.closed).toEqual([null, 'SIGINT']);
    expect(place.litter()).toEqual([]);
    expect(readFileSync(join(place.cwd, 'ticks.csv'), 'utf8')).toBe('old');
  });

  test('Ctrl+C that also ends a `tee` leaves the file, and the exit code', async () => {
    const place = project({ 'a.js': ENDS_SLOWLY });
    const line = `trap : INT; node "$MAIN" record ${OUT.join(' ')} node a.js 2>&1 | tee log; exit \${PIPESTATUS[0]}`;
    const run = start({ ...place, env: { ...place.env, MAIN } }, 'bash', ['-c', line]);
    await run.pids();
    process.kill(-run.child.pid, 'SIGINT');
    expect(await run.closed).toEqual([7, null]);
    expect(readFileSync(join(place.cwd, 'log'), 'utf8')).not.toContain('recorded');
    expect([place.saved()[9], place.litter()]).toEqual(['room 10', []]);
  });

  test('a terminal that closes leaves the file, and the exit code', async () => {
    const place = project({ 'a.js': ENDS_SLOWLY });
    const terminal = `import os, pty, sys
pid, master = pty.fork()
if pid == 0: os.execvp('node', ['node'] + sys.argv[1:])
seen = b''
while b' ok' not in seen: seen += os.read(master, 100)
os.close(master)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;
    const run = start(place, 'python3', ['-c', terminal, MAIN, 'record', ...OUT, 'node', 'a.js']);
    expect(await run.closed).toEqual([7, null]);
    expect([place.saved()[9], place.litter()]).toEqual(['room 10', []]);
  });

  test('the file is saved though nobody reads a pipe that is full', async () => {
    const fill = "try { for (;;) require('node:fs').writeSync(2, 'x'); } catch {}";
    const place = project({
      'a.js': REQUIRE + loop('room', `process.stderr; ${fill} process.exit()`),
    });
    const line = `node "$MAIN" record ${OUT.join(' ')} node a.js 2>&1 | sleep 60`;
    start({ ...place, env: { ...place.env, MAIN } }, 'bash', ['-c', line]);
    await until(() => expect(place.saved()[8]).toBe('room 9'));
  });

  test('at a terminal: input, /dev/tty, Ctrl+C, kill -INT, Ctrl+Z and the exit code', async () => {
    const place = project({ 'a.js': `require('node:fs').openSync('/dev/tty'); ${PROGRAM}` });
    const shell = 'import pty; pty.spawn(["bash", "--norc", "-i"])';
    const env = { ...place.env, HISTFILE: '', MAIN };
    const run = start({ ...place, env }, 'python3', ['-c', shell]);
    run.type('node "$MAIN" record node a.js\n');
    const [program, command] = await run.pids();
    run.type('\x03');
    await delay(2 * SETTLE_MS);
    run.type('first\n');
    await run.prints(/heard \[SIGINT\] at first/);
    process.kill(command, 'SIGINT');
    await run.prints(/got 2/);

    run.type('\x1a');
    await run.prints(/Stopped/);
    await until(() => expect(stateOf(program)).toBe('T'));
    run.type('fg; echo "code $?"; exit\n');
    await until(() => expect(stateOf(program)).not.toBe('T'));
    expect(await run.quit()).toBe('SIGINT,SIGINT');
    await run.prints(/frame-pacer recorded.*code 7/s);
    await run.closed;
  });
});
