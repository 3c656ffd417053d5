import { writeSync } from 'node:fs';
import { app } from 'electron';

const ENDINGS = {
  'app.quit': () => app.quit(),
  'app.exit': () => app.exit(0),
  'process.exit': () => process.exit(0),
};

function die(problem: unknown): void {
  console.error(problem);
  app.exit(70);
}

/** Plays the scenario that SCENARIO names, prints its report as one line of JSON, and ends. */
export function play(scenarios: Record<string, (input: never) => Promise<unknown>>): void {
  app.commandLine.appendSwitch('js-flags', '--expose-gc');
  app.on('render-process-gone', (_event, _contents, details) => die(details));
  app.on('child-process-gone', (_event, details) => {
    if (details.reason === 'crashed' || details.reason === 'abnormal-exit') die(details);
  });
  const run = async (): Promise<void> => {
    const { name, input, ending = 'app.quit' } = JSON.parse(process.env.SCENARIO ?? '');
    const report = await scenarios[name]?.(input as never);
    writeSync(1, `${JSON.stringify(report)}\n`);
    ENDINGS[ending as keyof typeof ENDINGS]();
  };
  app.whenReady().then(run).catch(die);
}
