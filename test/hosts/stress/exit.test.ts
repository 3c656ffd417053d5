import { describe, expect, test } from 'vitest';
import { PROMPT_MS, reportOf, sanitized, start, WAKERS } from './harness';
import { ALL_STYLES, ASYNC_STYLES } from './styles';

const ENDINGS = ['exit', 'throw'];
// Nothing else runs on a thread during its blocking wait, so only another thread can end that.
const SCENARIOS = ENDINGS.flatMap((ending) => [
  ...ASYNC_STYLES.map((style) => ({ ending, style, moment: 'mid-wait' })),
  ...ALL_STYLES.map((style) => ({ ending, style, moment: 'mid-frame' })),
]);

// A process starts slowly under a sanitizer. The workers still go through every scenario.
const PROCESS_SCENARIOS = SCENARIOS.filter(({ style }) => !sanitized || style === 'callback');

async function expectPromptEnd(waker, input, ending) {
  const { report, ...result } = await start('end-abruptly', waker, input, { abrupt: true }).ended;
  expect(result).toEqual(
    ending === 'exit'
      ? { code: 7, signal: null, stderr: '' }
      : { code: 1, signal: null, stderr: expect.stringContaining('Error: planted') },
  );
  expect(Date.now() - report.endedAt).toBeLessThan(PROMPT_MS);
}

describe.each(WAKERS)('with %s', (waker) => {
  test.each(PROCESS_SCENARIOS)('$ending in $moment of $style ends the process', (scenario) =>
    expectPromptEnd(waker, scenario, scenario.ending),
  );

  test.each(ENDINGS)('%s ends the process while workers wait in every style', (ending) =>
    expectPromptEnd(waker, { besideWorkers: ending }, ending),
  );

  test('each of those ends only the worker that it happens in', async () => {
    const { endings } = await reportOf(start('end-abruptly', waker, { inWorkers: SCENARIOS }));
    expect(endings).toEqual(
      SCENARIOS.map(({ ending }) =>
        ending === 'exit' ? { code: 7, error: null } : { code: 1, error: 'planted' },
      ),
    );
  });

  test('an uncaught error that the process handles stops only its own limiter', async () => {
    expect(await reportOf(start('survive-errors', waker))).toEqual({
      caught: 100,
      messages: ['planted'],
      states: ['stopped'],
      framesAfter: 10,
    });
  });
});
