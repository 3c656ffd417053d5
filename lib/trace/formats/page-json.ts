/** Stands where the data goes, in the template of a page. */
export const PAGE_DATA = '"REPORT_DATA"';

/** With no "<" left in it, no text in the data can close its script element. */
export function scriptJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}
