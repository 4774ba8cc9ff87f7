/** The names of CSS properties, and the forms in which a browser gives their values back. */
import { splitWords } from './syntax';

let known: Set<string> | undefined;

export function isProperty(name: string): boolean {
  known ??= new Set(require<{ all: string[] }>('known-css-properties').all);
  return name.startsWith('--') || (known.has(name) && (name[0] !== '-' || name.startsWith('-webkit-')));
}

const SIDES = ['top', 'right', 'bottom', 'left'];

/** The shorthands that give one value to each side, or to each of two axes. */
export const SHORTHANDS = new Map<string, string[]>([
  ['margin', SIDES.map((side) => `margin-${side}`)],
  ['padding', SIDES.map((side) => `padding-${side}`)],
  ['inset', SIDES],
  ['overflow', ['overflow-x', 'overflow-y']],
  ['gap', ['row-gap', 'column-gap']],
]);

export const SHORTHAND_OF = new Map([...SHORTHANDS].flatMap(([name, parts]) => parts.map((part) => [part, name])));

/** The value for each longhand of a shorthand. */
export function spread(value: string, count: number): string[] {
  const [first, second = first, third = first, fourth = second] = splitWords(value);
  return [first, second, third, fourth].slice(0, count);
}

/** The shortest value of a shorthand that gives these. */
export function condense(values: string[]): string {
  let count = values.length;
  while (count > 1 && values[count - 1] === values[count === 4 ? 1 : 0]) count--;
  return values.slice(0, count).join(' ');
}

const TAKES_LENGTH =
  /^((min-|max-)?(width|height)|top|right|bottom|left|inset|(margin|padding)(-.+)?|(row-|column-)?gap|font-size|flex-basis|(letter|word)-spacing|text-indent|(border|outline)(-.+)?-(width|radius))$/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)$/;

export function formatColor([red, green, blue, alpha = 1]: number[]): string {
  return alpha >= 1 ? `rgb(${red}, ${green}, ${blue})` : `rgba(${red}, ${green}, ${blue}, ${alpha})`;
}

function fromHex(hex: string): string {
  const channels =
    (hex.length < 6 ? hex.replace(/./g, '$&$&') : hex).match(/../g)?.map((pair) => Number.parseInt(pair, 16)) ?? [];
  if (channels.length === 4) {
    const short = Math.round(channels[3] / 2.55) / 100;
    channels[3] = Math.round(short * 255) === channels[3] ? short : Math.round(channels[3] / 0.255) / 1000;
  }
  return formatColor(channels);
}

function normalizeWord(word: string): string {
  if (/["']|^url\(/i.test(word))
    return word.replace(/^'([^'"]*)'/, '"$1"').replace(/^url\(\s*(['"]?)([^'"]*?)\1\s*\)$/i, 'url("$2")');
  return word
    .replace(/#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})\b/gi, (_, hex) => fromHex(hex))
    .replace(/\s*,\s*(?=.)/g, ', ')
    .replace(/(?<![\w.])\d*\.\d+/g, (number) => `${Number(Number(number).toPrecision(6))}`)
    .replace(/^rgba\((\d+, \d+, \d+), 1\)$/, 'rgb($1)');
}

/** Undefined for a value that a browser would refuse. Only the usual mistakes are known: most values are not checked. */
export function normalizeValue(name: string, given: string): string | undefined {
  const value = given.trim();
  if (name.startsWith('--')) return value;
  if (/^(undefined|NaN|null$|true$|false$|\[object)|!\s*important$/.test(value)) return undefined;
  if (/^[a-z-]+$/.test(value)) return value;
  if (/^[^"'(]*[;{}]/.test(value)) return undefined;
  const words = splitWords(value).map(normalizeWord);
  if (!TAKES_LENGTH.test(name)) return words.join(' ');
  if (words.some((word) => NUMBER.test(word) && Number(word) !== 0)) return undefined;
  return words.map((word) => (NUMBER.test(word) ? '0px' : word)).join(' ');
}
