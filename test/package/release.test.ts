import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { joinArchitectures } from '../../scripts/support/mach-o';
import { releaseManifest } from '../../scripts/support/release';
import { TARGETS } from '../../scripts/support/zig';
import { root } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const TAGGED = {
  GITHUB_ACTIONS: 'true',
  GITHUB_REF_TYPE: 'tag',
  GITHUB_REF_NAME: `v${manifest.version}`,
  GITHUB_SERVER_URL: 'https://example.com',
  GITHUB_REPOSITORY: 'owner/name',
};

test.each([
  ['on a laptop', {}],
  ['for a branch', { ...TAGGED, GITHUB_REF_TYPE: 'branch' }],
])('a tarball made %s is private, so npm will not publish it', (_, env) => {
  expect(releaseManifest(manifest, env).private).toBe(true);
});

test("a tag's tarball can be published, and names the repository that built it", () => {
  expect(releaseManifest(manifest, TAGGED)).toEqual({
    ...manifest,
    private: undefined,
    repository: { type: 'git', url: 'git+https://example.com/owner/name.git' },
  });
});

test('a tag for another version is refused', () => {
  const env = { ...TAGGED, GITHUB_REF_NAME: 'v99.0.0' };
  expect(() => releaseManifest(manifest, env)).toThrow('The tag is v99.0.0, but package.json says');
});

test('the workflow tests every target, and publishes only after all its other jobs', () => {
  const workflow = readFileSync(join(root, '.github/workflows/platforms.yml'), 'utf8');
  const all = (pattern, text) => Array.from(text.matchAll(pattern), ([, name]) => name);
  expect(all(/{ target: ([\w-]+)/g, workflow)).toEqual(TARGETS.map(({ name }) => name));
  const jobs = all(/^ {2}(\w+):$/gm, workflow.split('\njobs:')[1]);
  expect(jobs.pop()).toBe('publish');
  expect(workflow.split('\n  publish:')[1]).toContain(`needs: [${jobs.join(', ')}]`);
});

test('a universal file holds each architecture whole, at the start of a page', () => {
  const folder = scratchFolder();
  const sizes = fc.oneof(fc.integer({ min: 32, max: 40_000 }), fc.constant(16_384));
  const property = fc.property(fc.tuple(sizes, sizes), (lengths) => {
    const parts = lengths.map((length, index) => Buffer.alloc(length, `cpu ${index}`));
    const paths = parts.map((_, index) => join(folder, String(index)));
    for (const [index, path] of paths.entries()) writeFileSync(path, parts[index]);
    const joined = joinArchitectures(paths);
    expect(joined.toString('hex', 0, 8)).toBe('cafebabe00000002');
    for (const [index, part] of parts.entries()) {
      const word = (nth) => joined.readUInt32BE(8 + 20 * index + 4 * nth);
      expect([word(0), word(1)]).toEqual([part.readUInt32LE(4), part.readUInt32LE(8)]);
      expect(word(2) % 16_384).toBe(0);
      expect(joined.subarray(word(2), word(2) + word(3)).equals(part)).toBe(true);
    }
  });
  fc.assert(property, { numRuns: 20 });
});
