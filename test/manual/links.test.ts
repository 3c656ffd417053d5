import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/run-node';
import { PAGES, readPage } from './pages';

/** The relative links of a page, each as a path from the root and an anchor. */
function linksOf(page) {
  return Array.from(readPage(page).prose.matchAll(/\]\((?![a-z]+:)([^)]+)\)/g), ([, link]) => {
    const [file, anchor] = link.split('#');
    return { link, anchor, path: file ? posix.join(posix.dirname(page), file) : page };
  });
}

const resolves = ({ path, anchor }) =>
  existsSync(join(root, path)) && (!anchor || readPage(path).anchors.includes(anchor));

test.each([...PAGES, 'CHANGELOG.md'])('every relative link of %s resolves', (page) => {
  const broken = linksOf(page).filter((link) => !resolves(link));
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ path }) => path);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});
