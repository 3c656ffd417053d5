import { spawn } from 'node:child_process';
import { join } from 'node:path';

export const root = join(__dirname, '..', '..');

/** Runs a command to its end. One that hangs is killed, which shows as `signal`. */
export function runCommand(command, args, { env = {}, cwd = root, timeout = 50_000 } = {}) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }));
  });
}

/** Runs a script in a new Node process, in which `pacer` is the built package. */
export function runScript(body, { flags = [], ...options } = {}) {
  const script = `const pacer = require('frame-pacer'); (async () => { ${body} })();`;
  return runCommand(process.execPath, [...flags, '-e', script], options);
}

/** Like runScript, for a script that must end cleanly. Resolves with what it returns. */
export async function evaluate(body, options) {
  const result = await runScript(
    `console.log(JSON.stringify(await (async () => { ${body} })()));`,
    options,
  );
  if (result.code !== 0)
    throw new Error(`Ended with ${result.code ?? result.signal}\n${result.stderr}`);
  return JSON.parse(result.stdout);
}
