/** Each is the ANSI code that turns it on, and the one that turns it off. */
export const colors: Record<string, [on: number, off: number]> = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
});

const HUES = ['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'];

function addHues(first: number, off: number, name: (hue: string) => string): void {
  for (const [at, hue] of HUES.entries()) colors[name(hue)] = [first + at, off];
}

addHues(30, 39, (hue) => hue.toLowerCase());
addHues(40, 49, (hue) => `bg${hue}`);
Object.assign(colors, { framed: [51, 54], overlined: [53, 55] });
addHues(90, 39, (hue) => (hue === 'Black' ? 'gray' : `${hue.toLowerCase()}Bright`));
addHues(100, 49, (hue) => (hue === 'Black' ? 'bgGray' : `bg${hue}Bright`));

const ALIASES = {
  gray: ['grey', 'blackBright'],
  bgGray: ['bgGrey', 'bgBlackBright'],
  dim: ['faint'],
  strikethrough: ['crossedout', 'strikeThrough', 'crossedOut'],
  hidden: ['conceal'],
  inverse: ['swapColors', 'swapcolors'],
  doubleunderline: ['doubleUnderline'],
};
for (const [name, aliases] of Object.entries(ALIASES)) {
  const set = (codes: [number, number]) => Reflect.set(colors, name, codes);
  for (const alias of aliases)
    Object.defineProperty(colors, alias, { get: () => colors[name], set, configurable: true });
}

export const styles: Record<string, string> = Object.assign(Object.create(null), {
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: 'red',
  module: 'underline',
});
