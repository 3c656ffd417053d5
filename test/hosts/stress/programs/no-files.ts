// Paces with every file descriptor taken.

import { closeSync, openSync } from 'node:fs';
import { backendInfo } from 'frame-pacer';
import { input, report } from '../probe';
import { ALL_STYLES, pace } from '../styles';

function takeEveryFile() {
  const files = [];
  try {
    for (;;) files.push(openSync('/dev/null', 'r'));
  } catch (error) {
    if (error.code !== 'EMFILE') throw error;
  }
  return files;
}

async function main() {
  if (input.addonLoaded) backendInfo();
  const files = takeEveryFile();
  const frames = {};
  for (const style of ALL_STYLES) {
    await pace(style, 2, ({ count }) => {
      frames[style] = count;
      return count < 10;
    });
  }
  report({ frames, ...backendInfo() });
  for (const file of files) closeSync(file);
}

main();
