/** For arrays and typed arrays. The engine's own gives its items no arguments. */
export function formatItems(self: ArrayLike<unknown>, length: number, locales: unknown, options: unknown): string {
  type Item = { toLocaleString(...args: unknown[]): string } | null | undefined;
  const texts = Array.from({ length }, (_, at) => {
    const item = self[at] as Item;
    return item === null || item === undefined ? '' : `${item.toLocaleString(locales, options)}`;
  });
  return texts.join(',');
}

const formatLocally = (self: ArrayLike<unknown>, locales?: unknown, options?: unknown) =>
  formatItems(self, self.length, locales, options);

export { formatLocally as toLocaleString };
