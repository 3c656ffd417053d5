import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { sharedTab } from '../../support/browsers';

export const MARKUP = '</script><img src=x onerror=alert(1)> $& <!--';

let visits = 0;

/**
 * Opens a saved page. The test fails if the page throws, or asks for anything but itself.
 * Firefox takes its theme only when it starts, so it is the one that runs every test in the dark.
 */
export async function openFile(context, browser, path, { width = 1100 } = {}) {
  const page = await sharedTab(context, browser, { dark: browser === 'Firefox' });
  const trouble = [];
  page.removeAllListeners('pageerror').on('pageerror', (error) => trouble.push(error));
  page
    .removeAllListeners('request')
    .on('request', (request) => /\.html[?#]/.test(request.url()) || trouble.push(request.url()));
  context.onTestFinished(() => expect(trouble).toEqual([]));
  await page.setViewport({ width, height: 900 });
  // With a new query, the browser restores nothing from the last visit.
  await page.goto(`${pathToFileURL(path).href}?${++visits}`);
  return page;
}

// These avoid `$$eval`, which in Firefox makes a round trip for each element.
export const textsOf = (page, selector) =>
  page.evaluate(
    (all) => [...document.querySelectorAll(all)].map((one) => one.textContent),
    selector,
  );

/** Waits for what the page shows, because it follows its address a moment later. */
export const shown = (page, selector) =>
  expect.poll(() => textsOf(page, selector), { timeout: 10_000, interval: 20 });

/** The text that lies outside the window, is cut off, or is squeezed into a narrow column. */
export const unreadable = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('td, p, select, button, canvas, label')]
      .filter((element) => {
        const { left, right, width, height } = element.getBoundingClientRect();
        const isCut = element.tagName === 'TD' && element.scrollWidth > element.clientWidth + 1;
        const isSqueezed = element.textContent.length > 30 && width < 200;
        return height > 0 && (left < 0 || right > innerWidth || isCut || isSqueezed);
      })
      .map((element) => element.outerHTML),
  );

/** Where each canvas has a strong colour, in the window. Lines and axes are grey, so that is data. */
export const colouredSpots = (page, only = '') =>
  page.evaluate(
    (isPink) =>
      [...document.querySelectorAll('canvas')].map((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const at = data.findIndex(
          (red, at) =>
            at % 4 === 0 &&
            data[at + 3] > 200 &&
            Math.abs(red - data[at + 2]) > 80 &&
            (!isPink || (red > data[at + 2] && data[at + 2] > data[at + 1])),
        );
        const { left, top } = canvas.getBoundingClientRect();
        return at < 0
          ? null
          : [left + ((at / 4) % canvas.width), top + Math.floor(at / 4 / canvas.width)];
      }),
    only === 'pink',
  );

/** Returns a function that gives the text that the canvases have drawn since, tooltips included. */
export async function watchCanvasText(page) {
  await page.evaluate(() => {
    const { prototype } = CanvasRenderingContext2D;
    const { fillText } = prototype;
    window.drawn = [];
    prototype.fillText = function (text, x, y) {
      const isCut =
        this.textAlign === 'left' &&
        (x < 0 || x + this.measureText(text).width > this.canvas.width);
      drawn.push(isCut ? '(cut)' : text);
      fillText.call(this, text, x, y);
    };
  });
  return () => page.evaluate(() => drawn.join(''));
}

/** How much brighter, out of 255, the text on the first chart's upright axis is than the page. */
export const contrast = (page) =>
  page.evaluate(() => {
    const { data } = document.querySelector('canvas').getContext('2d').getImageData(0, 0, 25, 250);
    const alphas = data.filter((_, at) => at % 4 === 3);
    const solid = alphas.indexOf(alphas.reduce((a, b) => Math.max(a, b)));
    const paper = Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]);
    return data[4 * solid] - paper;
  });

/** The numbers in the tables that lie on more than one line. */
export const brokenNumbers = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('td, td a')]
      .flatMap(({ childNodes }) => [...childNodes].filter((node) => node instanceof Text))
      .flatMap((node) =>
        [...node.data.matchAll(/\d+/g)].flatMap(({ 0: digits, index }) => {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + digits.length);
          return new Set(
            [...range.getClientRects()].filter(({ width }) => width > 0).map(({ top }) => top),
          ).size > 1
            ? digits
            : [];
        }),
      ),
  );

/** The share of the first canvas that has anything drawn on it. Only shading covers much of it. */
export const paintedShare = (page) =>
  page.evaluate(() => {
    const canvas = document.querySelector('canvas');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, at) => at % 4 === 3 && alpha > 0).length / (data.length / 4);
  });
