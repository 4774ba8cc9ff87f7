import { numberPartType } from './number-format';
import {
  defineService,
  hasDigits,
  idOf,
  numberingSystemOf,
  OptionReader,
  open,
  partsOf,
  resolveLocale,
  toTags,
} from './service';

const icu = binding('icu');

/** Both in ICU's order. */
const UNITS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'];
const STYLES = ['long', 'short', 'narrow'];
const NUMBER_CATEGORY = 2;

class RelativeTimeFormat {
  readonly #format: IcuObject<'relative'>;
  readonly #shown: { locale: string; style: string; numeric: string; numberingSystem: string };

  constructor(locales?: unknown, given?: unknown) {
    const tags = toTags(locales);
    const options = new OptionReader(given, 'RelativeTimeFormat', true).readMatcher();
    const resolved = resolveLocale(tags, 'locales', { nu: [options.keyword('numberingSystem'), hasDigits] });
    const [style, numeric] = [options.pick('style', STYLES), options.pick('numeric', ['always', 'auto'])];
    const id = idOf(resolved);
    this.#format = open('openRelativeTime', id, STYLES.indexOf(style));
    this.#shown = { locale: resolved.locale, style, numeric, numberingSystem: numberingSystemOf(id) };
  }

  #formatted(given: number, name: unknown, method: string): [IcuFormatted, unit: string] {
    const value = +given;
    const unit = `${name}`.replace(/s$/, '');
    if (!Number.isFinite(value))
      throw new RangeError(`Value need to be finite number for Intl.RelativeTimeFormat.prototype.${method}()`);
    if (!UNITS.includes(unit))
      throw new RangeError(`Invalid unit argument for Intl.RelativeTimeFormat.prototype.${method}() '${name}'`);
    return [icu.formatRelativeTime(this.#format, value, UNITS.indexOf(unit), this.#shown.numeric === 'always'), unit];
  }

  format(value: number, unit: unknown): string {
    return this.#formatted(value, unit, 'format')[0][0];
  }

  formatToParts(value: number, name: unknown) {
    const [formatted, unit] = this.#formatted(value, name, 'formatToParts');
    const parts = partsOf(formatted, (field, category) =>
      category === NUMBER_CATEGORY ? numberPartType(field, 1) : undefined,
    );
    return parts.map((part) => (part.type === 'literal' ? part : { ...part, unit }));
  }

  resolvedOptions() {
    return { ...this.#shown };
  }
}

export const service = defineService(RelativeTimeFormat, 'locales');
