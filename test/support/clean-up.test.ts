// The `onTestFinished` that vitest exports attaches to whichever test started last. Among concurrent
// tests that may be another one, whose end would then take away what this one is still using.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn } from '../../scripts/support/shell';
import { root } from './run-node';

const read = (file) => readFileSync(join(root, file), 'utf8');

/** A file, and the files of test/ that it imports, however indirectly. */
function withHelpers(file) {
  const files = new Set([file]);
  for (const importer of files) {
    for (const [, path] of read(importer).matchAll(/from '(\.[^']*)'/g)) {
      const helper = `${join(dirname(importer), path)}.ts`;
      if (helper.startsWith('test') && existsSync(join(root, helper))) files.add(helper);
    }
  }
  return [...files];
}

test("a file with concurrent tests cleans up only through each test's own context", () => {
  const concurrent = filesIn('test', /^(?!.*node_modules).*\.test\.ts$/).filter((file) =>
    /\.concurrent\b|\bconcurrent: true/.test(read(file)),
  );
  expect(concurrent.length).toBeGreaterThan(1);
  const usesGlobalHook = (file) =>
    /import {[^}]*\b(onTest(Finished|Failed)|afterEach)\b[^}]*} from 'vitest'/.test(read(file));
  expect(concurrent.flatMap(withHelpers).filter(usesGlobalHook)).toEqual([]);
});
