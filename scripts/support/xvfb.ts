import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';

/** Starts an X server with no screen, on a free display that only this machine can reach. */
export function startXvfb(): Promise<{ display: string } & Disposable> {
  const args = ['-displayfd', '3', '-nolisten', 'tcp', '-noreset', '-screen', '0', '640x480x24'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  return new Promise((resolve, reject) => {
    server.on('error', reject).on('exit', (code) => reject(new Error(`Xvfb ended with ${code}`)));
    (server.stdio[3] as Readable).once('data', (number) => {
      resolve({ display: `:${Number(String(number))}`, [Symbol.dispose]: () => server.kill() });
    });
  });
}
