import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { runRecipe } from './run-recipe';

test('the bundle loads its own addon far from node_modules, or warns without it', async () => {
  const folder = scratchFolder();
  await runRecipe('bundle/build.ts', folder);
  const runApp = () => runCommand(process.execPath, [join(folder, 'app.js')], { cwd: '/' });

  const complete = await runApp();
  expect(complete).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse(complete.stdout)).toMatchObject({
    frames: 30,
    backend: 'native',
    addonPath: expect.stringContaining(join(folder, 'native')),
  });

  rmSync(join(folder, 'native'), { recursive: true });
  const bare = await runApp();
  expect(bare).toMatchObject({ code: 0, stderr: expect.stringContaining('FRAME_PACER_FALLBACK') });
  expect(JSON.parse(bare.stdout)).toMatchObject({ frames: 30, backend: 'js' });
});
