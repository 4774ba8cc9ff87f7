/** Intl.Locale. */
import { HOUR_CYCLES } from './date-patterns';
import { localeTags, numberingSystemOf, OptionReader, tagAs } from './service';
import { baseNameOf, canonicalize, formatTag, isSubtag, parseTag, type Tag, withLikely } from './tags';

const icu = binding('icu');
const dates = (): typeof import('./date-time-format') => require('./date-time-format');

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const KEYS = {
  calendar: 'ca',
  collation: 'co',
  firstDayOfWeek: 'fw',
  hourCycle: 'hc',
  caseFirst: 'kf',
  numberingSystem: 'nu',
};

function invalid(): never {
  throw new RangeError('Incorrect locale information provided');
}

function tagOf(locale: object): Tag {
  const tag = localeTags.get(locale);
  if (!tag) throw new TypeError('Method of Intl.Locale called on incompatible receiver');
  return tag;
}

const idOf = (locale: object) => icu.idOfTag(formatTag(tagOf(locale)));
const givenOr = (value: string | undefined, usual: () => string[]) => (value ? [value] : usual());

function applyOptions(tag: Tag, options: OptionReader): Tag {
  const subtag = (name: 'language' | 'script' | 'region') => {
    const value = options.text(name) ?? tag[name];
    return value === undefined || isSubtag(name, value) ? value : invalid();
  };
  const [language = '', script, region] = [subtag('language'), subtag('script'), subtag('region')];
  const variants = options.text('variants')?.split('-') ?? tag.variants;
  if (!variants.every((variant) => isSubtag('variant', variant))) invalid();
  const day = options.text('firstDayOfWeek');
  const keywords = {
    ca: options.text('calendar'),
    co: options.text('collation'),
    fw: day && /^[0-7]$/.test(day) ? WEEKDAYS[Number(day)] : day,
    hc: options.choice('hourCycle', HOUR_CYCLES),
    kf: options.choice('caseFirst', ['upper', 'lower', 'false']),
    kn: options.flag('numeric')?.toString(),
    nu: options.text('numberingSystem'),
  };
  for (const [key, value] of Object.entries(keywords))
    if (value !== undefined) tag.keywords[key] = isSubtag('type', value) ? value : invalid();
  return parseTag(formatTag({ ...tag, language, script, region, variants })) ?? invalid();
}

export class Locale {
  constructor(given: unknown, options: unknown = undefined) {
    if (typeof given !== 'string' && Object(given) !== given)
      throw new TypeError("First argument to Intl.Locale constructor can't be empty or missing");
    const known = localeTags.get(given as object);
    const tag = canonicalize(parseTag(known ? formatTag(known) : `${given}`) ?? invalid());
    localeTags.set(this, canonicalize(applyOptions(tag, new OptionReader(options, 'Locale', true))));
  }

  toString(): string {
    return formatTag(tagOf(this));
  }

  maximize(): Locale {
    return new Locale(formatTag(withLikely(tagOf(this), 'maximize')));
  }

  minimize(): Locale {
    return new Locale(formatTag(withLikely(tagOf(this), 'minimize')));
  }

  get language(): string {
    return tagOf(this).language;
  }

  get script(): string | undefined {
    return tagOf(this).script;
  }

  get region(): string | undefined {
    return tagOf(this).region;
  }

  get variants(): string | undefined {
    return tagOf(this).variants.join('-') || undefined;
  }

  get baseName(): string {
    return baseNameOf(tagOf(this));
  }

  get numeric(): boolean {
    return tagOf(this).keywords.kn === '';
  }

  getCalendars(): string[] {
    return givenOr(tagOf(this).keywords.ca, () => [...dates().calendarsOf(idOf(this))]);
  }

  getCollations(): string[] {
    const { collationsOf }: typeof import('./collator') = require('./collator');
    return givenOr(tagOf(this).keywords.co, () => [...collationsOf(idOf(this))]);
  }

  getHourCycles(): string[] {
    return givenOr(tagOf(this).keywords.hc, () => [dates().usualHourCycle(idOf(this))]);
  }

  getNumberingSystems(): string[] {
    return givenOr(tagOf(this).keywords.nu, () => [numberingSystemOf(idOf(this))]);
  }

  getTimeZones(): string[] | undefined {
    const { region } = tagOf(this);
    return region === undefined ? undefined : icu.list('places', region).sort();
  }

  getTextInfo() {
    return { direction: icu.isRightToLeft(idOf(this)) ? 'rtl' : 'ltr' };
  }

  getWeekInfo() {
    const tag = tagOf(this);
    const read = (region = '001') => icu.readResource<number[]>('supplementalData', 'weekData', region, '');
    const region = tag.keywords.rg?.slice(0, 2).toUpperCase() ?? withLikely(tag, 'maximize').region;
    // ICU counts from Sunday, and ISO from Monday.
    const [first, , start, , end] = ((read(region) ?? read()) as number[]).map((day) => day - 1 || 7);
    const firstDay = tag.keywords.ca === 'iso8601' ? 1 : first;
    const chosen = WEEKDAYS.lastIndexOf(tag.keywords.fw ?? '');
    return { firstDay: chosen > 0 ? chosen : firstDay, weekend: [...new Set([start, end])].sort() };
  }
}

for (const [name, key] of Object.entries(KEYS)) {
  Object.defineProperty(Locale.prototype, name, {
    get(this: Locale) {
      return tagOf(this).keywords[key];
    },
    configurable: true,
  });
}
tagAs(Locale, 'Intl.Locale');
