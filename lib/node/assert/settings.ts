/** The options of an `Assert`. Its methods find them through `this`, so one that is taken off it has none. */
export interface Settings {
  diff?: 'simple' | 'full';
  strict?: boolean;
  skipPrototype?: boolean;
}

export const settings = new WeakMap<object, Settings>();

export const settingsOf = (self: unknown) => settings.get(self as object);
