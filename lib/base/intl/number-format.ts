/** Intl.NumberFormat, and `toLocaleString` of numbers. https://unicode-org.github.io/icu/userguide/format_parse/numbers/skeletons */
import { NOTATIONS, notationStem, readDigits } from './digits';
import {
  defined,
  defineService,
  hasDigits,
  idOf,
  numberingSystemOf,
  OptionReader,
  open,
  partsOf,
  resolveLocale,
  reuse,
  toTags,
} from './service';

const icu = binding('icu');

export const UNITS = (
  'acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte gram hectare hour ' +
  'inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian ' +
  'milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit ' +
  'terabyte week yard year'
).split(' ');

const WIDTHS: Record<string, string> = {
  code: 'iso-code',
  symbol: 'short',
  narrowSymbol: 'narrow',
  name: 'full-name',
  short: 'short',
  narrow: 'narrow',
  long: 'full-name',
};
const GROUPINGS: Record<string, string> = { min2: 'min2', auto: 'auto', always: 'on-aligned', false: 'off' };

/** By ICU's number for the field. */
const FIELDS =
  'integer fraction decimal exponentSeparator exponentMinusSign exponentInteger group currency percentSign literal sign unit compact approximatelySign'.split(
    ' ',
  );

function readStyle(options: OptionReader) {
  const style = options.pick('style', ['decimal', 'percent', 'currency', 'unit']);
  const currency = options.text('currency');
  if (currency === undefined && style === 'currency')
    throw new TypeError('Currency code is required with currency style.');
  if (currency !== undefined && !/^[a-z]{3}$/i.test(currency))
    throw new RangeError(`Invalid currency code : ${currency}`);
  const currencyDisplay = options.pick('currencyDisplay', ['symbol', 'code', 'narrowSymbol', 'name']);
  const currencySign = options.pick('currencySign', ['standard', 'accounting']);
  const unit = options.text('unit');
  if (unit === undefined && style === 'unit') throw new TypeError('Unit is required with unit style.');
  const simple = unit?.split('-per-') ?? [];
  if (simple.length > 2 || !simple.every((each) => UNITS.includes(each)))
    throw new RangeError(`Invalid unit argument for Intl.NumberFormat() '${unit}'`);
  const unitDisplay = options.pick('unitDisplay', ['short', 'narrow', 'long']);
  return {
    style,
    ...(style === 'currency' && { currency: currency?.toUpperCase(), currencyDisplay, currencySign }),
    ...(style === 'unit' && { unit, unitDisplay }),
  };
}

function styleStems({ style, currency, currencyDisplay, unit, unitDisplay }: ReturnType<typeof readStyle>): string {
  const width = WIDTHS[currencyDisplay ?? unitDisplay ?? ''];
  if (width) return `${style}/${currency ?? unit} unit-width-${width}`;
  return style === 'percent' ? 'percent scale/100' : '';
}

function readGrouping(options: OptionReader, usual: string): string | false {
  const given = options.raw('useGrouping');
  if (given === undefined || given === 'true' || given === 'false') return usual;
  if (typeof given === 'boolean' || !given) return given ? 'always' : false;
  return options.pick('useGrouping', ['min2', 'auto', 'always']);
}

function signStem(signDisplay: string, isAccounting: boolean): string {
  const word = signDisplay === 'exceptZero' ? 'except-zero' : signDisplay;
  if (!isAccounting || word === 'never') return `sign-${word}`;
  return word === 'auto' ? 'sign-accounting' : `sign-accounting-${word}`;
}

function prepare(locales: unknown, given: unknown) {
  const tags = toTags(locales);
  const options = new OptionReader(given, 'NumberFormat', true).readMatcher();
  const resolved = resolveLocale(tags, 'locales', { nu: [options.keyword('numberingSystem'), hasDigits] });
  const style = readStyle(options);
  const notation = options.pick('notation', NOTATIONS);
  const cents = style.currency && notation === 'standard' ? icu.currencyDigits(style.currency) : undefined;
  const { digits, rounding, ...stems } = readDigits(
    options,
    [cents ?? 0, cents ?? (style.style === 'percent' ? 0 : 3)],
    notation,
  );
  const compactDisplay = options.pick('compactDisplay', ['short', 'long']);
  const useGrouping = readGrouping(options, notation === 'compact' ? 'min2' : 'auto');
  const signDisplay = options.pick('signDisplay', ['auto', 'never', 'always', 'exceptZero', 'negative']);
  const id = idOf(resolved);
  const skeleton = [
    styleStems(style),
    stems.skeleton,
    notationStem(notation, compactDisplay),
    `group-${GROUPINGS[`${useGrouping}`]}`,
    signStem(signDisplay, style.currencySign === 'accounting'),
  ].join(' ');
  const shown = {
    locale: resolved.locale,
    numberingSystem: numberingSystemOf(id),
    ...style,
    ...(style.currencySign && signDisplay === 'never' && { currencySign: 'standard' }),
    ...digits,
    useGrouping,
    notation,
    compactDisplay: notation === 'compact' ? compactDisplay : undefined,
    signDisplay,
    ...rounding,
  };
  return { id, skeleton, shown, format: open('openNumber', id, skeleton) };
}

/** A BigInt or a string keeps all of its digits. */
function toNumeric(given: unknown): IcuNumber {
  const value = Object(given) === given ? -(-(given as number)) : given;
  if (typeof value === 'bigint') return `${value}`;
  const number = +(value as number);
  if (typeof value !== 'string' || !Number.isFinite(number) || number === 0) return number;
  return /^\s*0[box]/i.test(value) ? `${BigInt(value)}` : value.trim();
}

/** The type of the part that a field of this value makes. */
export function numberPartType(field: number, value: IcuNumber, isUnit = false): string {
  const type = FIELDS[field];
  const number = Number(value);
  if (type === 'sign') return number < 0 || Object.is(number, -0) ? 'minusSign' : 'plusSign';
  if (type === 'integer' && typeof value === 'number' && !Number.isFinite(value))
    return Number.isNaN(value) ? 'nan' : 'infinity';
  return type === 'percentSign' && isUnit ? 'unit' : type;
}

class NumberFormat {
  readonly #settings: ReturnType<typeof prepare>;
  #format: ((value: unknown) => string) | undefined;

  constructor(locales?: unknown, options?: unknown) {
    this.#settings = reuse('NumberFormat', locales, options, prepare);
  }

  get format() {
    const { format } = this.#settings;
    return (this.#format ??= (value) => icu.formatNumber(format, toNumeric(value), false)[0]);
  }

  formatToParts(given: unknown) {
    const { format, shown } = this.#settings;
    const value = toNumeric(given);
    return partsOf(icu.formatNumber(format, value, true), (field) =>
      numberPartType(field, value, shown.style === 'unit'),
    );
  }

  #formatRange(...given: unknown[]): [IcuFormatted, from: IcuNumber, to: IcuNumber] {
    if (given.includes(undefined)) throw new TypeError('Invalid start or end : undefined');
    let ends = given.map(toNumeric);
    if (ends.some(Number.isNaN)) throw new RangeError('Invalid start or end : NaN');
    const isExact = ends.some((end) => typeof end === 'string') && ends.every((end) => Number.isFinite(Number(end)));
    ends = ends.map((end) => (!isExact ? Number(end) : Object.is(end, -0) ? '-0' : `${end}`));
    const { id, skeleton } = this.#settings;
    return [icu.formatNumberRange(open('openNumberRange', id, skeleton), ends[0], ends[1]), ends[0], ends[1]];
  }

  formatRange(from: unknown, to: unknown): string {
    return this.#formatRange(from, to)[0][0];
  }

  formatRangeToParts(start: unknown, end: unknown) {
    const [formatted, from, to] = this.#formatRange(start, end);
    const isUnit = this.#settings.shown.style === 'unit';
    return partsOf(
      formatted,
      (field, _, source) => numberPartType(field, source === 'endRange' ? to : from, isUnit),
      true,
    );
  }

  resolvedOptions() {
    return defined(this.#settings.shown);
  }
}

export const service = defineService(NumberFormat, 'locales', true);

function formatLocally(self: unknown, locales?: unknown, options?: unknown): string {
  const value = typeof self === 'bigint' || self instanceof BigInt ? `${self}` : Number.prototype.valueOf.call(self);
  return icu.formatNumber(reuse('NumberFormat', locales, options, prepare).format, value, false)[0];
}

export { formatLocally as toLocaleString };
