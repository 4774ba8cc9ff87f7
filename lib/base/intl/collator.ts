/** Intl.Collator, and the methods of strings that follow a locale. */
import {
  defaultLocale,
  defineService,
  idOf,
  OptionReader,
  open,
  remember,
  resolveLocale,
  reuse,
  toTags,
} from './service';
import { modernName, parseTag, withKeywords } from './tags';

const icu = binding('icu');

const [ALTERNATE_HANDLING, CASE_FIRST, SHIFTED, LOWER_FIRST, UPPER_FIRST] = [1, 2, 20, 24, 25];
const STRENGTHS: Record<string, string> = { base: 'level1', accent: 'level2', case: 'level1', variant: 'level3' };

/** Of one locale, or of all. */
export const collationsOf = (id: string) =>
  remember(`collations ${id}`, () =>
    icu
      .list('collations', id)
      .filter((name) => name !== 'standard' && name !== 'search')
      .map((name) => modernName('collation', name))
      .sort(),
  );

function prepare(locales: unknown, given: unknown) {
  const tags = toTags(locales);
  const options = new OptionReader(given, 'Collator', true);
  const usage = options.pick('usage', ['sort', 'search']);
  const collation = options.readMatcher().keyword('collation');
  const { locale, base, keywords } = resolveLocale(tags, 'collators', {
    co: [collation, (value, base) => collationsOf(icu.idOfTag(base)).includes(value)],
    kn: [options.flag('numeric')?.toString(), (value) => value === '' || value === 'false'],
    kf: [options.choice('caseFirst', ['upper', 'lower', 'false']), (value) => /^(?:upper|lower|false)$/.test(value)],
  });
  const sensitivity = options.choice('sensitivity', Object.keys(STRENGTHS)) ?? 'variant';
  const ignores = options.flag('ignorePunctuation');
  // V8 shows the collation in the locale even if an option chose it.
  const shown =
    keywords.co && usage === 'sort' && !tags.some((tag) => tag.keywords.co)
      ? withKeywords(base, { ...parseTag(locale)?.keywords, co: keywords.co })
      : locale;
  Object.assign(keywords, {
    co: usage === 'search' ? usage : keywords.co,
    ka: ignores === undefined ? undefined : ignores ? 'shifted' : 'noignore',
    kc: sensitivity === 'case' ? 'true' : undefined,
    kk: 'true',
    ks: STRENGTHS[sensitivity],
  });
  return {
    locale: shown,
    base,
    usage,
    sensitivity,
    keywords,
    collator: open('openCollator', idOf({ base, keywords })),
  };
}

class Collator {
  readonly #settings: ReturnType<typeof prepare>;
  #compare: ((left: unknown, right: unknown) => number) | undefined;

  constructor(locales?: unknown, options?: unknown) {
    this.#settings = prepare(locales, options);
  }

  get compare() {
    const { collator } = this.#settings;
    return (this.#compare ??= (left, right) => icu.compare(collator, `${left}`, `${right}`));
  }

  resolvedOptions() {
    const { locale, base, usage, sensitivity, keywords, collator } = this.#settings;
    const first = icu.collatorAttribute(collator, CASE_FIRST);
    const [usual] = icu.list('collations', icu.idOfTag(base));
    const collation = keywords.co ?? usual;
    return {
      locale,
      usage,
      sensitivity,
      ignorePunctuation: icu.collatorAttribute(collator, ALTERNATE_HANDLING) === SHIFTED,
      collation: collation === 'search' || collation === 'standard' ? 'default' : collation,
      numeric: keywords.kn === '',
      caseFirst: first === UPPER_FIRST ? 'upper' : first === LOWER_FIRST ? 'lower' : 'false',
    };
  }
}

export const service = defineService(Collator, 'collators', true);

function receiverOf(self: unknown, method: string): string {
  if (self === null || self === undefined)
    throw new TypeError(`String.prototype.${method} called on null or undefined`);
  return `${self}`;
}

export function localeCompare(self: unknown, other: unknown, locales?: unknown, options?: unknown): number {
  const [left, right] = [receiverOf(self, 'localeCompare'), `${other}`];
  return icu.compare(reuse('Collator', locales, options, prepare).collator, left, right);
}

function changeCase(text: string, locales: unknown, toUpper: boolean): string {
  return icu.changeCase(toTags(locales)[0]?.language ?? defaultLocale().split('-')[0], text, toUpper);
}

export const toLocaleUpperCase = (self: unknown, locales?: unknown) =>
  changeCase(receiverOf(self, 'toLocaleUpperCase'), locales, true);

export const toLocaleLowerCase = (self: unknown, locales?: unknown) =>
  changeCase(receiverOf(self, 'toLocaleLowerCase'), locales, false);
