/** Gives `target` properties whose values are made when first read. Each then is a plain, writable property. */
export function defineLate(
  target: object,
  names: readonly string[],
  make: (name: string) => unknown,
  enumerable = true,
): void {
  for (const name of names) {
    const set = (value: unknown) =>
      Object.defineProperty(target, name, {
        __proto__: null,
        value,
        writable: true,
        enumerable,
        configurable: true,
      } as PropertyDescriptor);
    const get = () => {
      const value = make(name);
      set(value);
      return value;
    };
    Object.defineProperty(target, name, { get, set, enumerable, configurable: true });
  }
}

/** The same for exports of the module that `load` requires. */
export function exportLate<Module>(
  target: object,
  load: () => Module,
  names: readonly (keyof Module & string)[],
): void {
  defineLate(target, names, (name) => load()[name as keyof Module]);
}
