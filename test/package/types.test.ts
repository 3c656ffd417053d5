// Checks the bundled declarations as a user's compiler sees them.

import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const require = createRequire(__filename);
const entries = Object.keys(require('frame-pacer/package.json').exports)
  .filter((entry) => !entry.endsWith('.json'))
  .map((entry) => entry.replace('.', 'frame-pacer'));

const folder = join(root, 'dist', 'types');
const declarations = readdirSync(folder)
  .map((file) => readFileSync(join(folder, file), 'utf8'))
  .join('\n');

function exportedNames(entry) {
  const text = readFileSync(join(folder, `${entry.split('/')[1] ?? 'index'}.d.ts`), 'utf8');
  return text.match(/^export .*/m)[0].match(/\w+/g);
}

/** Compiles with a browser's types and none of Node's. Resolves with the errors. */
async function compile(lines) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules', 'frame-pacer'), 'junction');
  writeFileSync(join(cwd, 'use.mts'), lines.join('\n'));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const flags = '--noEmit --strict --exactOptionalPropertyTypes --module node16 --lib es2022,dom';
  const result = await runCommand(process.execPath, [tsc, ...flags.split(' '), 'use.mts'], { cwd });
  return result.stdout + result.stderr;
}

test('each entry point declares exactly the values that it has', async () => {
  const lines = entries.flatMap((entry, index) => {
    const values = Object.keys(require(entry)).map((name) => `${name}: 0`);
    return [
      `import * as entry${index} from '${entry}';`,
      `({ ${values} }) satisfies Record<Exclude<keyof typeof entry${index}, 'default'>, 0>;`,
    ];
  });
  expect(await compile(lines)).toBe('');
});

test('every option takes undefined', async () => {
  const imports = entries.flatMap((entry) =>
    exportedNames(entry)
      // A user's clock receives WaitOptions, so a wider type would break it.
      .filter((name) => name.endsWith('Options') && name !== 'WaitOptions')
      .map((name) => `import('${entry}').${name}${name === 'PaceOptions' ? '<0>' : ''}`),
  );
  expect(imports.length).toBeGreaterThan(10);
  const refusing =
    'type Refusing<T> = T extends unknown ? { [K in keyof T]-?: {} extends Pick<T, K> ? ' +
    '(Record<K, undefined> extends Pick<T, K> ? never : K) : never }[keyof T] : never;';
  const checks = imports.map((type) => `null! as Refusing<${type}> satisfies never;`);
  expect(await compile([refusing, ...checks])).toBe('');
});

test('the error codes have a type', async () => {
  const errors = await compile([
    "import type { ErrorCode } from 'frame-pacer';",
    "'ERR_OUT_OF_RANGE' satisfies ErrorCode;",
    "'ERR_OUT_OF_TIME' satisfies ErrorCode;",
  ]);
  expect(errors).toMatch(/^use\.mts\(3,[^\n]*\n$/);
});

test('no internal type is declared', () => {
  /** These only shorten public declarations. */
  const helpers = [
    'DerivedClock',
    'Items',
    'Measure',
    'ScheduleOptions',
    'TimeOptions',
    'WebStream',
  ];
  const allowed = [...entries.flatMap(exportedNames), ...helpers];
  const declared = declarations.match(/(?<=^(declare )?(abstract )?(class|interface|type) )\w+/gm);
  expect(declared.filter((name) => !allowed.includes(name))).toEqual([]);
});
