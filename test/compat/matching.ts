/** The same structure, with each value that is not null turned into a matcher by `like`. */
export function matching(value, like) {
  if (value === null) return null;
  if (typeof value !== 'object') return like(value);
  if (Array.isArray(value)) return value.map((item) => matching(item, like));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, matching(item, like)]),
  );
}
