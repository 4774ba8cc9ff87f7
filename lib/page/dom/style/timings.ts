/** The `transition` and `animation` shorthands. A block keeps them as written, and their longhands are read from them. */
import { remembering, splitOutside, splitWords } from './syntax';

const TIME = /^[+-]?[\d.]+m?s$|^calc\(/i;
const EASING = /^(linear|ease(-in)?(-out)?|step-(start|end))$|^(cubic-bezier|steps|linear)\(/i;

/** A word goes to the first longhand that takes it and has none yet. */
const PARTS: Record<string, [name: string, initial: string, takes: RegExp][]> = {
  transition: [
    ['duration', '0s', TIME],
    ['timing-function', 'ease', EASING],
    ['delay', '0s', TIME],
    ['behavior', 'normal', /^(normal|allow-discrete)$/],
    ['property', 'all', /./],
  ],
  animation: [
    ['duration', '0s', TIME],
    ['timing-function', 'ease', EASING],
    ['delay', '0s', TIME],
    ['iteration-count', '1', /^([\d.]+|infinite)$/],
    ['direction', 'normal', /^(normal|reverse|alternate(-reverse)?)$/],
    ['fill-mode', 'none', /^(none|forwards|backwards|both)$/],
    ['play-state', 'running', /^(running|paused)$/],
    ['name', 'none', /./],
  ],
};

export const TIMINGS = new Map(
  Object.entries(PARTS).flatMap(([shorthand, parts]) =>
    parts.map(([name, initial], index) => [`${shorthand}-${name}`, { shorthand, initial, index }]),
  ),
);

export const isTimingShorthand = (name: string): boolean => name === 'transition' || name === 'animation';

export const longhandsOf = (shorthand: string): string[] => PARTS[shorthand].map(([name]) => `${shorthand}-${name}`);

/** What a shorthand's value gives to that longhand. */
export const timingIn = remembering((longhand, value) => {
  const { shorthand, initial, index } = TIMINGS.get(longhand) as { shorthand: string; initial: string; index: number };
  if (/^(inherit|initial|unset)$/.test(value)) return value;
  const items = splitOutside(value, ',').map((item) => {
    const given: string[] = [];
    for (const word of splitWords(item))
      given[PARTS[shorthand].findIndex(([, , takes], place) => !given[place] && takes.test(word))] = word;
    return given[index] ?? initial;
  });
  return items.join(', ') || initial;
});

/** For each transition or animation, the values of its longhands in their order. A short list repeats. */
export function listTimings(shorthand: string, computed: (longhand: string) => string): string[][] {
  const lists = longhandsOf(shorthand).map((longhand) => splitOutside(computed(longhand), ','));
  return lists[lists.length - 1].map((_, index) => lists.map((list) => list[index % list.length]));
}

/** The shortest value of the shorthand. */
export function joinTimings(shorthand: string, computed: (longhand: string) => string): string {
  const items = listTimings(shorthand, computed).map((values) => {
    const hasDelay = values[2] !== '0s';
    const words = values.map((value, index) =>
      value !== PARTS[shorthand][index][1] || (index === 0 && hasDelay) ? value : '',
    );
    if (shorthand === 'transition') words.unshift(words.pop() as string);
    return words.filter(Boolean).join(' ') || values.at(-1);
  });
  return items.join(', ');
}

/** Of a time, or of a `calc` that scales one. */
export function toMilliseconds(time: string): number {
  const [first, ...rest] = time.replace(/calc|[()\s]/gi, '').split(/(?=[*/])/);
  const amount = (text: string) => Number.parseFloat(text) * (/\ds$/i.test(text) ? 1000 : 1);
  const scale = (total: number, term: string) => total * amount(term.slice(1)) ** (term[0] === '/' ? -1 : 1);
  return Math.round(rest.reduce(scale, amount(first)) * 1000) / 1000 || 0;
}
