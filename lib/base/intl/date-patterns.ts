/** From the options of a date format to ICU's pattern, and back. https://unicode.org/reports/tr35/tr35-dates.html#Date_Field_Symbol_Table */
import type { OptionReader, Options } from './service';

const icu = binding('icu');

export const HOUR_CYCLES = ['h11', 'h12', 'h23', 'h24'];
const HOUR_LETTERS = 'KhHk';

const numeric = (letter: string) => ({ '2-digit': letter.repeat(2), numeric: letter });
const named = (letter: string, short = 1) => ({
  narrow: letter.repeat(5),
  long: letter.repeat(4),
  short: letter.repeat(short),
});

/** Each option's values, with their symbols. */
const COMPONENTS: Record<string, Record<string, string>> = {
  weekday: named('E'),
  era: named('G', 3),
  year: numeric('y'),
  month: { ...named('M', 3), ...numeric('M') },
  day: numeric('d'),
  dayPeriod: named('B'),
  hour: numeric('H'),
  minute: numeric('m'),
  second: numeric('s'),
  fractionalSecondDigits: { 3: 'SSS', 2: 'SS', 1: 'S' },
  timeZoneName: {
    long: 'zzzz',
    short: 'z',
    longOffset: 'OOOO',
    shortOffset: 'O',
    longGeneric: 'vvvv',
    shortGeneric: 'v',
  },
};

/** Other letters for the same options. */
const SYNONYMS: Record<string, string | undefined> = { weekday: 'c', month: 'L', dayPeriod: 'b', hour: 'hkK' };

export type Components = Record<string, string | number | undefined>;

export function readComponents(options: OptionReader): Components {
  const components: Components = {};
  for (const name in COMPONENTS) {
    components[name] =
      name === 'fractionalSecondDigits'
        ? options.number(name, 1, 3)
        : options.choice(name, Object.keys(COMPONENTS[name]));
  }
  return components;
}

const hourLetter = (hourCycle: string) => HOUR_LETTERS[HOUR_CYCLES.indexOf(hourCycle)];
const withoutQuotes = (pattern: string) => pattern.replace(/'[^']*'/g, ' ');

export function skeletonFor(components: Components, hourCycle: string): string {
  const symbols = Object.keys(COMPONENTS).map((name) => COMPONENTS[name][components[name] as string] ?? '');
  return symbols.join('').replaceAll('H', hourLetter(hourCycle));
}

export function hourCycleOf(pattern: string): string | undefined {
  return HOUR_CYCLES[HOUR_LETTERS.indexOf(/[KhHk]/.exec(withoutQuotes(pattern))?.[0] ?? '?')];
}

/** The generator picks only between 12 and 24 hours, and the cycle also says where they start. */
export function patternFor(patterns: IcuObject<'patterns'>, skeleton: string, hourCycle: string): string {
  return icu
    .bestPattern(patterns, skeleton)
    .replace(/'[^']*'|(d?)[KhHk]/g, (found, day) =>
      found[0] === "'" ? found : `${day && 'd '}${hourLetter(hourCycle)}`,
    );
}

export function withHourCycle(patterns: IcuObject<'patterns'>, pattern: string, hourCycle: string): string {
  const skeleton = icu
    .skeletonOf(pattern)
    .replace(/[abB]/g, '')
    .replace(/[KhHk]/g, hourLetter(hourCycle));
  return patternFor(patterns, skeleton, hourCycle);
}

/** Like V8, it also finds the letters that are in quotes. */
export function componentsOf(pattern: string): Options {
  const components: Options = {};
  for (const [name, values] of Object.entries(COMPONENTS)) {
    const longestFirst = Object.entries(values).sort(([, a], [, b]) => b.length - a.length);
    const others = [...(SYNONYMS[name] ?? '')].flatMap((letter) =>
      longestFirst.map(([value, symbol]) => [value, letter.repeat(symbol === 'E' ? 3 : symbol.length)]),
    );
    const [value] = [...longestFirst, ...others].find(([, symbol]) => pattern.includes(symbol)) ?? [];
    components[name] = name === 'fractionalSecondDigits' && value ? Number(value) : value;
  }
  return components;
}
