import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { saveWhole } from '../../lib/trace/whole-file';
import { scratchFolder } from '../support/scratch';

const { FrameLimiter } = require('frame-pacer');
const { VirtualClock } = require('frame-pacer/testing');
const { recordFrames } = require('frame-pacer/trace');

function oldFile() {
  const folder = scratchFolder();
  const path = join(folder, 'ticks.csv');
  writeFileSync(path, 'old');
  return { folder, path, read: () => readFileSync(path, 'utf8') };
}

test('of two saves that overlap, the later is the file, though it is the quicker', async () => {
  const { folder, path, read } = oldFile();
  const [long, short] = [recordFrames(), recordFrames({ maxFrames: 5 })];
  onTestFinished(() => Promise.all([long.stop(), short.stop()]));
  const clock = new VirtualClock();
  const limiter = new FrameLimiter({ fps: 1000, clock });
  while (limiter.waitSync().count < 2000);
  limiter.stop();
  await short.save(path);
  const expected = read();
  await Promise.all([long.save(path), short.save(`${folder}/./ticks.csv`)]);
  expect(read()).toBe(expected);
  expect(readdirSync(folder)).toEqual(['ticks.csv']);
});

test('the old file stays whole during a save, and after one that fails', async () => {
  const { folder, path, read } = oldFile();
  const seen = [];
  function* pieces() {
    yield 'half';
    seen.push(read());
    throw new Error('boom');
  }
  await expect(saveWhole(path, pieces())).rejects.toThrow('boom');
  expect([seen, read(), readdirSync(folder)]).toEqual([['old'], 'old', ['ticks.csv']]);
  await saveWhole(path, ['new']);
  expect(read()).toBe('new');
});

test.skipIf(process.platform === 'win32')(
  'a link stays a link, and a file keeps its mode',
  async () => {
    const { folder, path, read } = oldFile();
    chmodSync(path, 0o660);
    for (const target of ['ticks.csv', 'missing.csv']) {
      const link = join(folder, `to-${target}`);
      symlinkSync(target, link);
      await saveWhole(link, ['new']);
      expect(lstatSync(link).isSymbolicLink()).toBe(true);
      expect(readFileSync(join(folder, target), 'utf8')).toBe('new');
    }
    expect([read(), statSync(path).mode & 0o777]).toEqual(['new', 0o660]);
  },
);

test('the error for a missing folder names the file, and not its draft', async () => {
  const path = join(scratchFolder(), 'no', 'ticks.csv');
  await expect(saveWhole(path, [''])).rejects.toMatchObject({ code: 'ENOENT', path });
});
