import { defined, defineService, idOf, OptionReader, open, resolveLocale, toTags } from './service';
import { baseNameOf, canonicalize, formatTag, isSubtag, parseTag } from './tags';

const icu = binding('icu');

const TYPES = ['language', 'region', 'script', 'currency', 'calendar', 'dateTimeField'];
const STYLES = ['long', 'short', 'narrow'];

/** Each at ICU's number for it. */
const FIELDS = 'era year quarter month weekOfYear  weekday   day dayPeriod hour minute second  timeZoneName'.split(' ');

/** Undefined if it is not well-formed. */
function canonicalCode(type: string, code: string): string | undefined {
  if (type === 'dateTimeField') return code && FIELDS.includes(code) ? code : undefined;
  if (type === 'currency') return /^[a-z]{3}$/i.test(code) ? code : undefined;
  if (type === 'calendar') return isSubtag('type', code) ? code : undefined;
  if (type === 'region' || type === 'script') return isSubtag(type, code) ? code : undefined;
  const tag = parseTag(code);
  return tag && formatTag(tag) === baseNameOf(tag) ? baseNameOf(canonicalize(tag)) : undefined;
}

class DisplayNames {
  readonly #id: string;
  readonly #shown: { locale: string; style: string; type: string; fallback: string; languageDisplay?: string };

  constructor(locales: unknown, given: unknown) {
    const resolved = resolveLocale(toTags(locales), 'locales');
    const options = new OptionReader(given, 'DisplayNames').readMatcher();
    const [style, type] = [options.pick('style', STYLES), options.choice('type', TYPES)];
    if (!type) throw new TypeError('invalid_argument');
    const fallback = options.pick('fallback', ['code', 'none']);
    const languageDisplay = options.pick('languageDisplay', ['dialect', 'standard']);
    this.#id = idOf(resolved);
    this.#shown = { locale: resolved.locale, style, type, fallback, ...(type === 'language' && { languageDisplay }) };
  }

  of(given: unknown): string | undefined {
    const { style, type, fallback, languageDisplay } = this.#shown;
    const code = canonicalCode(type, `${given}`);
    if (!code) throw new RangeError('invalid_argument');
    if (type === 'dateTimeField')
      return icu.fieldName(open('openPatterns', this.#id), FIELDS.indexOf(code), STYLES.indexOf(style));
    const names = open('openNames', this.#id, style !== 'long', languageDisplay === 'dialect', fallback === 'code');
    const id =
      type === 'language'
        ? icu.idOfTag(code)
        : type === 'calendar'
          ? icu.idOfTag(`und-u-ca-${code}`).split('=')[1]
          : code;
    const name = icu.displayName(names, type, id);
    // For a currency ICU falls back whatever it is told.
    return fallback === 'none' && type === 'currency' && name === code ? undefined : name;
  }

  resolvedOptions() {
    return defined(this.#shown);
  }
}

export const service = defineService(DisplayNames, 'locales');
