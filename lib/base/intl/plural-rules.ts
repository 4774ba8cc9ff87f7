import { NOTATIONS, notationStem, readDigits } from './digits';
import { defined, defineService, idOf, OptionReader, type Options, open, resolveLocale, toTags } from './service';

const icu = binding('icu');

const CATEGORIES = ['zero', 'one', 'two', 'few', 'many', 'other'];

class PluralRules {
  readonly #id: string;
  readonly #skeleton: string;
  readonly #rules: IcuObject<'plurals'>;
  readonly #shown: Options;

  constructor(locales?: unknown, given?: unknown) {
    const resolved = resolveLocale(toTags(locales), 'plurals');
    const options = new OptionReader(given, 'PluralRules', true).readMatcher();
    const type = options.pick('type', ['cardinal', 'ordinal']);
    const notation = options.pick('notation', NOTATIONS);
    const compactDisplay = options.pick('compactDisplay', ['short', 'long']);
    const { skeleton, digits, rounding } = readDigits(options, [0, 3], notation);
    this.#id = idOf(resolved);
    this.#skeleton = `${skeleton} ${notationStem(notation, compactDisplay)}`;
    this.#rules = open('openPlurals', this.#id, type === 'ordinal');
    this.#shown = { locale: resolved.locale, type, notation, ...digits, pluralCategories: undefined, ...rounding };
    if (digits.minimumSignificantDigits)
      Object.assign(this.#shown, { minimumFractionDigits: undefined, maximumFractionDigits: undefined });
  }

  select(value: number): string {
    return icu.selectPlural(open('openNumber', this.#id, this.#skeleton), +value, this.#rules);
  }

  selectRange(start: number, end: number): string {
    if (start === undefined || end === undefined) throw new TypeError('Invalid startRange or endRange : undefined');
    const [from, to] = [+start, +end];
    if (Number.isNaN(from) || Number.isNaN(to)) throw new RangeError('Invalid startRange or endRange : NaN');
    return icu.selectRangePlural(open('openNumberRange', this.#id, this.#skeleton), from, to, this.#rules);
  }

  resolvedOptions() {
    const known = icu.listPlurals(this.#rules);
    return defined({ ...this.#shown, pluralCategories: CATEGORIES.filter((category) => known.includes(category)) });
  }
}

export const service = defineService(PluralRules, 'plurals');
