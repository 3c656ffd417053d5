import { fail } from './shell';

/** Runs the script that the first argument names, which then sees only the other arguments. */
export function runNamed(command: string, scripts: Record<string, string>): void {
  const [name = ''] = process.argv.splice(2, 1);
  const script = Object.hasOwn(scripts, name) && scripts[name];
  if (script) require(script);
  else
    fail(`Usage: npm run ${command} -- NAME\nNAME is one of: ${Object.keys(scripts).join(', ')}`);
}
