/** Stands where the data goes, in the template of a page. */
export const PAGE_DATA = '"REPORT_DATA"';

/** With no "<" left in it, no text in the data can close its script element. */
export function scriptJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** Writes a list an item at a time, because all of them at once would hold the thread. */
export function* jsonList<Item>(
  items: Iterable<Item | undefined>,
  toValue = (item: Item): unknown => item,
) {
  let separator = '';
  yield '[';
  for (const item of items) {
    yield item && `${separator}\n${scriptJson(toValue(item))}`;
    if (item) separator = ',';
  }
  yield '\n]';
}
