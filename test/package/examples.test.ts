import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runCommand } from '../support/run-node';

const CHECKS = {
  'catch-up-pacer.ts'(lines) {
    expect(lines[1]).toMatch(/^100 ms of work lasted .* late, sync interval 0$/);
    expect(lines.at(-1)).toMatch(/^Reported rate: \d/);
  },
  'display-pacing.ts'(lines) {
    expect(lines.map((line) => line.match(/(\d+) fps/)[1])).toEqual(['60', '30', '60']);
  },
  'frame-scaler.ts'(lines) {
    const states = lines.map((line) => line.match(/fps: (.*);/)[1]);
    expect(states).toEqual(Array(4).fill('x 100.0, glow 0.0718, cooldown 5, 3 swings'));
  },
  'game-loop.ts'(lines) {
    expect(lines.at(-1)).toBe('After 15 ticks the ball is at 30.0');
  },
  'shared-ticks.ts'(lines) {
    expect(lines).toEqual(
      [90, 120, 150].map((n) => `Tick ${n}: the client ran it 50 ms before the server`),
    );
  },
  'lockstep.ts'(lines) {
    const [capped, host, stalling] = lines.sort();
    const [state] = host.match(/state \d+ at tick 90;/);
    expect(capped).toContain(`capped: ${state} asked for 20 fps, ran at 60;`);
    expect(stalling).toContain(`stalling: ${state}`);
    expect(lines.join()).toMatch(/halted [1-9]/);
  },
};

const examples = readdirSync(join(root, 'examples')).filter((file) => file.endsWith('.ts'));

test.each(examples)('examples/%s runs, ends by itself and prints what it should', async (file) => {
  const result = await runCommand(process.execPath, ['--import', 'tsx', join('examples', file)]);
  expect(result, result.stderr).toMatchObject({ code: 0 });
  CHECKS[file](result.stdout.trimEnd().split('\n'));
});
