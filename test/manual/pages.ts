// Reads the manual: its pages, their headings and their code blocks.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/run-node';

export const PAGES = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];

const BLOCK_OR_HEADING = /^( *)```(\w*)\n(.*?)^\1```$|^#+ ([^\n]+)/gms;

/** The anchor that GitHub gives a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

/**
 * A block is named by its page and the heading above it, as in `docs/clocks.md#mediaclock`. A second
 * block under that heading is `docs/clocks.md#mediaclock/2`. `prose` is the page without its blocks.
 */
export function readPage(page) {
  const text = readFileSync(join(root, page), 'utf8').replaceAll('\r\n', '\n');
  const anchors = [];
  const blocks = [];
  let count = 0;
  const prose = text.replace(BLOCK_OR_HEADING, (match, _indent, language, code, heading) => {
    if (heading) {
      anchors.push(anchorOf(heading));
      count = 0;
      return match;
    }
    count += 1;
    blocks.push({
      name: `${page}#${anchors.at(-1)}${count > 1 ? `/${count}` : ''}`,
      language,
      code,
    });
    return '';
  });
  return { anchors, blocks, prose };
}

/** The code of a block. A test that calls this with the name written out claims to run that block. */
export function snippet(name) {
  const block = readPage(name.split('#')[0]).blocks.find((block) => block.name === name);
  if (!block) throw new Error(`The manual has no code block named ${name}`);
  return block.code;
}
