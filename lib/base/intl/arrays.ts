/** For arrays and typed arrays. The engine's own gives its items no arguments. */
function formatLocally(self: ArrayLike<unknown>, locales?: unknown, options?: unknown): string {
  type Item = { toLocaleString(...args: unknown[]): string } | null | undefined;
  const texts = Array.from({ length: self.length }, (_, at) => {
    const item = self[at] as Item;
    return item === null || item === undefined ? '' : `${item.toLocaleString(locales, options)}`;
  });
  return texts.join(',');
}

export { formatLocally as toLocaleString };
