import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findFault } from '../../lib/backend/binary-header';
import { root } from '../support/run-node';
import { FORMATS, universal } from './headers';

test.each(Object.entries(FORMATS))('a %s library is judged by its header', (platform, make) => {
  const host = { platform, arch: 'x64' };
  expect(findFault(make('x64'), host)).toBeUndefined();
  expect(findFault(make('arm64'), host)).toBe('is for arm64, and this process is x64');
  const elsewhere = { ...host, platform: platform === 'linux' ? 'win32' : 'linux' };
  expect(findFault(make('x64'), elsewhere)).toMatch('another operating system');
  for (let length = 0; length < 4096; length++) {
    expect(findFault(make('x64').subarray(0, length), host)).toMatch('is truncated');
  }
});

test.each(['x64', 'arm64'])('a universal library suits an %s Mac, if it is whole', (arch) => {
  const host = { platform: 'darwin', arch };
  expect(findFault(universal(), host)).toBeUndefined();
  expect(findFault(universal().subarray(0, 4095), host)).toMatch('is truncated');
});

test.each(readdirSync(join(root, 'prebuilds')))(
  'the real %s addon passes, unless cut',
  (target) => {
    const [platform, arch] = target.split('-');
    const bytes = readFileSync(join(root, 'prebuilds', target, 'frame_pacer.node'));
    expect(findFault(bytes, { platform, arch })).toBeUndefined();
    expect(findFault(bytes.subarray(0, 20_000), { platform, arch })).toMatch('is truncated');
  },
);

test('no damage to a header makes the check throw or hang', () => {
  const damage = fc.array(fc.tuple(fc.integer({ min: 4, max: 160 }), fc.nat(255)), {
    size: 'large',
  });
  const maker = fc.constantFrom(...Object.values(FORMATS), universal);
  fc.assert(
    fc.property(maker, damage, (make, edits) => {
      const bytes = make('x64');
      for (const [at, value] of edits) bytes[at] = value;
      expect(() => findFault(bytes)).not.toThrow();
    }),
  );
});
