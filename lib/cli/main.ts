#!/usr/bin/env node

import { show } from '../base/errors';
import { benchCommand } from './bench/command';
import { doctorCommand } from './doctor';

const HELP = `Usage: frame-pacer <command>

  bench    Compare this library with the built-in timers, on this machine
  doctor   Report what limits precision on this machine, and what to change
  record   Run a program, and say why each of its frames was late

Each command takes --help.`;

/** Only this command needs the recorder. */
const loadRecord = (): typeof import('./record/command') => require('./record/command');

async function main([command, ...args]: string[]): Promise<void> {
  if (command === 'bench') await benchCommand(args);
  else if (command === 'doctor') await doctorCommand(args);
  else if (command === 'record') await loadRecord().recordCommand(args);
  else if (command === '--version') console.log(require('../../package.json').version);
  else if ([undefined, 'help', '--help', '-h'].includes(command)) console.log(HELP);
  else throw new Error(`Unknown command ${show(command)}; the commands are bench, doctor, record`);
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(`frame-pacer: ${error.message}`);
  process.exitCode = 1;
});
