/** What the constructors of Intl share: options, the choice of a locale, and parts. https://tc39.es/ecma402/ */
import {
  baseNameOf,
  canonicalize,
  canonicalValue,
  formatTag,
  isSubtag,
  parseTag,
  type Tag,
  withKeywords,
} from './tags';

const icu = binding('icu');

export type Options = Record<string, unknown>;
export type Part = { type: string; value: string; source?: string; unit?: string };

const MOST_REMEMBERED = 500;
const memory = new Map<string, unknown>();

/** Opening something in ICU costs far more than using it, and programs make a new formatter for each value. */
export function remember<Value>(key: string, make: () => Value): Value {
  let value = memory.get(key) as Value | undefined;
  if (value === undefined) {
    value = make();
    if (memory.size >= MOST_REMEMBERED) memory.clear();
    memory.set(key, value);
  }
  return value;
}

/** For the methods that make a formatter at each call. Only a literal of primitives is sure to mean the same again. */
export function reuse<Made>(
  kind: string,
  locales: unknown,
  options: unknown,
  make: (locales: unknown, options: unknown) => Made,
): Made {
  let key = locales === undefined || typeof locales === 'string' ? `${kind} ${typeof locales} ${locales}` : '';
  if (options !== undefined && (!options || Object.getPrototypeOf(options) !== Object.prototype)) key = '';
  for (const name in key ? (options as Options) : {}) {
    const value = (options as Options)[name];
    if (Object(value) === value || typeof value === 'symbol') return make(locales, options);
    key += `\0${name} ${typeof value} ${value}`;
  }
  return key ? remember(key, () => make(locales, options)) : make(locales, options);
}

type Opener = Extract<keyof typeof icu, `open${string}`>;

export const open = <Name extends Opener>(name: Name, ...args: Parameters<(typeof icu)[Name]>) =>
  remember(`${name} ${args.join(' ')}`, () => Reflect.apply(icu[name], icu, args) as ReturnType<(typeof icu)[Name]>);

/** The older constructors take a primitive as well. */
export class OptionReader {
  readonly #options: Options;

  constructor(
    given: unknown,
    readonly service: string,
    takesPrimitives = false,
  ) {
    if (given === null || (!takesPrimitives && given !== undefined && Object(given) !== given))
      throw new TypeError(
        takesPrimitives ? `Intl.${service} called on null or undefined` : 'Incorrect options information provided',
      );
    this.#options = given === undefined ? Object.create(null) : Object(given);
  }

  raw(name: string): unknown {
    return this.#options[name];
  }

  text(name: string): string | undefined {
    const value = this.#options[name];
    return value === undefined ? undefined : `${value}`;
  }

  flag(name: string): boolean | undefined {
    const value = this.#options[name];
    return value === undefined ? undefined : Boolean(value);
  }

  choice(name: string, choices: readonly string[]): string | undefined {
    const value = this.text(name);
    if (value === undefined || choices.includes(value)) return value;
    throw new RangeError(`Value ${value} out of range for Intl.${this.service} options property ${name}`);
  }

  /** The first choice is the default. */
  pick(name: string, choices: readonly string[]): string {
    return this.choice(name, choices) ?? choices[0];
  }

  number(name: string, least: number, most: number, value = this.#options[name]): number | undefined {
    if (value === undefined) return undefined;
    const number = +(value as number);
    if (number >= least && number <= most) return Math.floor(number);
    throw new RangeError(`${name} value is out of range.`);
  }

  /** The value of a keyword, such as a calendar. */
  keyword(name: string): string | undefined {
    const value = this.text(name);
    if (value === undefined || isSubtag('type', value)) return value?.toLowerCase();
    throw new RangeError(`Invalid ${name} : ${value}`);
  }

  readMatcher(): this {
    this.choice('localeMatcher', ['lookup', 'best fit']);
    return this;
  }
}

/** The tag of each Intl.Locale. */
export const localeTags = new WeakMap<object, Tag>();

export function toTag(value: unknown): Tag {
  const known = localeTags.get(value as object);
  if (known) return known;
  if (typeof value !== 'string' && Object(value) !== value)
    throw new TypeError('Language ID should be string or object.');
  const text = `${value}`;
  return remember(`tag ${text}`, () => {
    const tag = parseTag(text);
    if (!tag) throw new RangeError(`Invalid language tag: ${text}`);
    return canonicalize(tag);
  });
}

export function toTags(locales: unknown): Tag[] {
  if (locales === undefined) return [];
  if (typeof locales === 'string' || localeTags.has(locales as object)) return [toTag(locales)];
  if (locales === null) throw new TypeError('Cannot convert undefined or null to object');
  const tags: Tag[] = [];
  Array.prototype.forEach.call(locales, (each) => tags.push(toTag(each)));
  return tags;
}

export const canonicalList = (tags: Tag[]) => [...new Set(tags.map(formatTag))];

/** From `LC_ALL`, `LC_MESSAGES` or `LANG`. */
export const defaultLocale = () =>
  remember('default', () =>
    /^(?:en_US_POSIX|c)$/.test(icu.defaultLocale()) ? 'en-US' : icu.tagOfId(icu.defaultLocale()),
  );

export type Availability = 'locales' | 'collators' | 'plurals';

function listAvailable(list: Availability): Set<string> {
  const ids =
    list === 'plurals' ? Object.keys(icu.readResource<object>('plurals', 'locales', '', '') ?? {}) : icu.list(list, '');
  const tags = ids.join().replaceAll('_', '-');
  // zh-Hant-TW also stands for zh-TW.
  return new Set(`${tags},${tags.replace(/-[A-Z][a-z]{3}(?=-)/g, '')}`.split(','));
}

function bestAvailable(tag: Tag, list: Availability): string | undefined {
  const available = remember(list, () => listAvailable(list));
  const subtags = baseNameOf(tag).split('-');
  while (subtags.length > 0 && !available.has(subtags.join('-'))) subtags.pop();
  return subtags.join('-') || undefined;
}

/** A keyword that a service heeds: the value from its options, and which values the locale has. */
export type Relevant = [given: string | undefined | null, isKnown: (value: string, base: string) => boolean];

export interface Resolved {
  /** What `resolvedOptions` gives. */
  locale: string;
  base: string;
  /** From the tag and from the options. */
  keywords: Tag['keywords'];
}

/** An option that is null drops the tag's keyword. */
export function resolveLocale(tags: Tag[], list: Availability, relevant: Record<string, Relevant> = {}): Resolved {
  const tag = tags.find((each) => bestAvailable(each, list));
  const base = tag ? (bestAvailable(tag, list) as string) : defaultLocale();
  const shown: Tag['keywords'] = {};
  const keywords: Tag['keywords'] = {};
  for (const key in relevant) {
    const [given, isKnown] = relevant[key];
    const [inTag, inOptions] = [tag?.keywords[key], given && canonicalValue(key, given)].map((value) =>
      typeof value === 'string' && isKnown(value, base) ? value : undefined,
    );
    keywords[key] = given === null ? undefined : (inOptions ?? inTag);
    if (keywords[key] === inTag) shown[key] = inTag;
  }
  return { locale: withKeywords(base, shown), base, keywords };
}

export function idOf({ base, keywords }: Omit<Resolved, 'locale'>): string {
  const tag = withKeywords(base, keywords);
  return remember(`id ${tag}`, () => icu.idOfTag(tag));
}

export const hasDigits = (system: string) =>
  remember(
    `digits ${system}`,
    () => icu.list('numberingSystems', '').includes(system) && icu.numberingSystem(`en@numbers=${system}`) === system,
  );

export const numberingSystemOf = (id: string) => remember(`numbers ${id}`, () => icu.numberingSystem(id));

/** Without the members that are undefined. */
export const defined = (members: Options) =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined));

const SPAN_CATEGORIES = 0x1000;

/** Cuts the text at its fields, of which the innermost wins. `typeOf` gives nothing for one that makes no part. */
export function partsOf(
  [text, ...fields]: IcuFormatted,
  typeOf: (field: number, category: number, source: string) => string | undefined,
  hasSources = false,
): Part[] {
  const spans = [];
  for (let at = 0; at < fields.length; at += 4) spans.push(fields.slice(at, at + 4));
  spans.sort(([, , start, end], [, , otherStart, otherEnd]) => otherEnd - otherStart - (end - start));
  const owners: { type: string }[] = new Array(text.length).fill({ type: 'literal' });
  const ends = spans.filter(([category]) => category >= SPAN_CATEGORIES);
  const sourceOf = (from: number, to: number) =>
    ['startRange', 'endRange'][ends.find(([, , start, end]) => start <= from && to <= end)?.[1] ?? -1] ?? 'shared';
  for (const [category, field, start, end] of spans) {
    const type = category < SPAN_CATEGORIES && typeOf(field, category, sourceOf(start, end));
    if (type) owners.fill({ type }, start, end);
  }
  const parts: Part[] = [];
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (owners[end] === owners[start]) continue;
    const part = { type: owners[start].type, value: text.slice(start, end) };
    parts.push(hasSources ? { ...part, source: sourceOf(start, end) } : part);
    start = end;
  }
  return parts;
}

export const hasSpans = ([, ...fields]: IcuFormatted) =>
  fields.some((value, at) => at % 4 === 0 && value >= SPAN_CATEGORIES);

type Service = new (locales?: unknown, options?: unknown) => object;

export function tagAs(Class: { prototype: object }, tag: string): void {
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: tag, configurable: true });
}

/** Gives the class what each service has. The three oldest may also be called without `new`. */
export function defineService(Class: Service, list: Availability, isCallable = false): Service {
  const hidden = { writable: true, configurable: true };
  function supportedLocalesOf(locales: unknown, options: unknown = undefined): string[] {
    const tags = toTags(locales);
    new OptionReader(options, `${Class.name}.supportedLocalesOf`, true).readMatcher();
    return canonicalList(tags.filter((tag) => bestAvailable(tag, list)));
  }
  function Callable(...args: unknown[]): object {
    return Reflect.construct(Class, args, new.target ?? Class);
  }
  const exposed = isCallable ? Object.assign(Callable as unknown as Service, { prototype: Class.prototype }) : Class;
  tagAs(Class, `Intl.${Class.name}`);
  Object.defineProperty(Class.prototype, 'constructor', { value: exposed });
  return Object.defineProperties(exposed, {
    name: { value: Class.name },
    supportedLocalesOf: { value: supportedLocalesOf, ...hidden },
  });
}
