import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findElfFault } from '../../../lib/platform/node/elf-header';
import { root } from '../../support/run-node';
import { elf } from './elf';

test('a library is judged by its header', () => {
  expect(findElfFault(elf('x64'), 'x64')).toBeUndefined();
  expect(findElfFault(elf('arm64'), 'x64')).toBe('is for arm64, and this process is x64');
  for (let length = 4; length < 4096; length++) {
    expect(findElfFault(elf('x64').subarray(0, length), 'x64')).toMatch('is truncated');
  }
});

test.each(['', 'MZ', '\xcf\xfa\xed\xfe'])('a file that begins %j is left to the OS', (magic) => {
  expect(findElfFault(Buffer.from(magic, 'latin1'))).toBeUndefined();
});

const targets = readdirSync(join(root, 'prebuilds')).filter((name) => name.startsWith('linux'));

test.each(targets)('the real %s addon passes, unless cut', (target) => {
  const [, arch] = target.split('-');
  const bytes = readFileSync(join(root, 'prebuilds', target, 'frame_pacer.node'));
  expect(findElfFault(bytes, arch)).toBeUndefined();
  expect(findElfFault(bytes.subarray(0, 20_000), arch)).toMatch('is truncated');
});

test('no damage to a header makes the check throw or hang', () => {
  const edit = fc.tuple(fc.integer({ min: 4, max: 160 }), fc.nat(255));
  fc.assert(
    fc.property(fc.array(edit, { size: 'large' }), (edits) => {
      const bytes = elf('x64');
      for (const [at, value] of edits) bytes[at] = value;
      expect(() => findElfFault(bytes)).not.toThrow();
    }),
  );
});
