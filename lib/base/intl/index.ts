/** Each member loads when it is first read, and ICU when one is first used. */
import { defineLate } from '../late';

const shared = (): typeof import('./service') => require('./service');
const collator = (): typeof import('./collator') => require('./collator');
const dates = (): typeof import('./date-time-format') => require('./date-time-format');
const numbers = (): typeof import('./number-format') => require('./number-format');

const VALUES: Record<string, () => string[]> = {
  calendar: () => dates().calendarsOf(''),
  collation: () => collator().collationsOf(''),
  currency: () => require<typeof import('../refusal')>('../refusal').refusal("Intl.supportedValuesOf('currency')")(),
  numberingSystem: () => binding('icu').list('numberingSystems', '').filter(shared().hasDigits),
  timeZone: () => binding('icu').list('places', ''),
  unit: () => numbers().UNITS,
};

function supportedValuesOf(key: unknown): string[] {
  if (!Object.hasOwn(VALUES, `${key}`)) throw new RangeError(`Invalid key : ${key}`);
  return VALUES[`${key}`]().toSorted();
}

function getCanonicalLocales(locales: unknown): string[] {
  return shared().canonicalList(shared().toTags(locales));
}

type Service = { service: unknown };

const MEMBERS: Record<string, () => unknown> = {
  getCanonicalLocales: () => getCanonicalLocales,
  supportedValuesOf: () => supportedValuesOf,
  DateTimeFormat: () => dates().service,
  NumberFormat: () => numbers().service,
  Collator: () => collator().service,
  PluralRules: () => require<Service>('./plural-rules').service,
  RelativeTimeFormat: () => require<Service>('./relative-time-format').service,
  ListFormat: () => require<Service>('./list-format').service,
  Locale: () => require<typeof import('./locale')>('./locale').Locale,
  DisplayNames: () => require<Service>('./display-names').service,
  Segmenter: () => require<Service>('./segmenter').service,
};

/** @global node window worker as Intl */
export const intl = Object.defineProperty({}, Symbol.toStringTag, { value: 'Intl', configurable: true });

defineLate(intl, Object.keys(MEMBERS), (name) => MEMBERS[name](), false);
