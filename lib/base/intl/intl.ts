/** The parts of Intl that packages count on as they load. Its one locale is en-US, to which every other falls back. */
import { unsupported } from '../errors';
import type { DateOptions, Part } from './dates';

const locale = (): typeof import('./locale') => require('./locale');
const dates = (): typeof import('./dates') => require('./dates');

type Options = Record<string, string | undefined>;

/** A constructor that also works without `new`, as Intl's older ones do. `make` returns an instance's methods. */
function service<Given extends object>(
  name: string,
  make: (options: Given) => object,
  resolved?: (options: Given) => object,
) {
  function Service(this: object, _locales?: unknown, options = {} as Given): object {
    const resolvedOptions = () => ({ locale: 'en-US', ...(resolved?.(options) ?? options) });
    const instance = new.target ? this : Object.create(Service.prototype);
    for (const [key, value] of Object.entries({ ...make(options), resolvedOptions })) {
      Object.defineProperty(instance, key, { value, writable: true, configurable: true });
    }
    return instance;
  }
  Object.defineProperty(Service.prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  Service.supportedLocalesOf = (wanted: string | string[] = []) =>
    [wanted].flat().filter((tag) => /^en(?:-US)?$/i.test(tag));
  return Object.defineProperty(Service, 'name', { value: name });
}

// https://unicode.org/reports/tr29/#Regex_Definitions, without prepended marks and Indic conjuncts.
const EXTEND = '[\\p{Grapheme_Extend}\\p{Emoji_Modifier}\\p{Mc}\\u200d]';
const HANGUL = '[\\u1100-\\u115f]*(?:[\\uac00-\\ud7a3]|[\\u1160-\\u11a7])[\\u1160-\\u11a7]*[\\u11a8-\\u11ff]*';
const EMOJI = `\\p{Extended_Pictographic}(?:${EXTEND}*\\u200d\\p{Extended_Pictographic})*`;
const GRAPHEME = `\\r\\n|\\p{Cc}|(?:\\p{Regional_Indicator}{2}|${EMOJI}|${HANGUL}|[^])${EXTEND}*`;
let graphemes: RegExp | undefined;

function segment(text: unknown) {
  const input = `${text}`;
  const segments = {
    *[Symbol.iterator]() {
      graphemes ??= new RegExp(GRAPHEME, 'gu');
      for (const { 0: found, index } of input.matchAll(graphemes)) yield { segment: found, index, input };
    },
    containing: (at = 0) => [...segments].find((part) => part.index <= at && at < part.index + part.segment.length),
  };
  return segments;
}

function formatList(items: string[], { type, style = 'long' }: Options): string {
  const word =
    type === 'disjunction' ? 'or ' : type === 'unit' || style === 'narrow' ? '' : style === 'short' ? '& ' : 'and ';
  if (items.length < 2 || word === '') return items.join(type === 'unit' && style === 'narrow' ? ' ' : ', ');
  return `${items.slice(0, -1).join(', ')}${items.length > 2 ? ',' : ''} ${word}${items.at(-1)}`;
}

function pluralOf(count: number, { type }: Options): string {
  if (type !== 'ordinal') return Math.abs(count) === 1 ? 'one' : 'other';
  return (Math.floor(count / 10) % 10 !== 1 && ['', 'one', 'two', 'few'][count % 10]) || 'other';
}

const services = {
  Collator: service('Collator', (options) => ({
    compare: (left: string, right: string) =>
      `${left}`.localeCompare(right, undefined, Object.keys(options).length > 0 ? options : undefined),
  })),

  NumberFormat: service('NumberFormat', (options) => ({
    format: (value: unknown) =>
      locale().toLocaleString(typeof value === 'bigint' ? value : Number(value), undefined, options),
  })),

  DateTimeFormat: service(
    'DateTimeFormat',
    (given: DateOptions) => {
      const options = dates().completeOptions(given, 'any', 'date');
      const formatToParts = (time: Date | number = Date.now()): Part[] => dates().partsOfDate(Number(time), options);
      return { formatToParts, format: (time?: Date | number) => dates().textOf(formatToParts(time)) };
    },
    (given) => ({
      calendar: 'gregory',
      numberingSystem: 'latn',
      timeZone: dates().localZone(),
      ...dates().completeOptions(given, 'any', 'date'),
    }),
  ),

  ListFormat: service('ListFormat', (options: Options) => ({
    format: (items: Iterable<string>) => formatList([...items], options),
  })),
  PluralRules: service('PluralRules', (options: Options) => ({
    select: (count: number) => pluralOf(Number(count), options),
  })),

  Segmenter: service('Segmenter', ({ granularity = 'grapheme' }: Options) => {
    if (granularity !== 'grapheme') throw unsupported(`Intl.Segmenter by ${granularity}`);
    return { segment };
  }),
};

/** @global node window worker as Intl */
export const intl = Object.defineProperty({}, Symbol.toStringTag, { value: 'Intl', configurable: true });

for (const [name, value] of Object.entries(services))
  Object.defineProperty(intl, name, { value, writable: true, configurable: true });
