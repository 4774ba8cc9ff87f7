/** What every locale falls back to here: American English, with Unicode's root order approximated. */

interface CollatorOptions {
  numeric?: boolean;
  sensitivity?: 'base' | 'accent' | 'case' | 'variant';
  ignorePunctuation?: boolean;
  caseFirst?: 'upper' | 'lower' | 'false';
}

const { localeCompare: compareAscii } = String.prototype;
const LIGATURES: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', đ: 'd', ł: 'l' };
const IS_RANKED = /^[\t-\r -~]*$/;

const comparePlainly = (left: string, right: string) => (left < right ? -1 : left > right ? 1 : 0);

function compareBases(left: string, right: string): number {
  if (IS_RANKED.test(left + right)) return compareAscii.call(left, right);
  if (/^\d/.test(left) && /^\d/.test(right)) return comparePlainly(left, right);
  const isLetter = (text: string) => Number(/\p{L}/u.test(text));
  return Math.sign(isLetter(left) - isLetter(right)) || comparePlainly(left, right);
}

/** Each letter with its accents, or under `numeric` each run of digits. */
function unitsOf(text: string, { numeric, ignorePunctuation }: CollatorOptions) {
  const kept = text.normalize('NFD').replace(ignorePunctuation ? /[\p{Cc}\p{P}\s]/gu : /[\0-\x08\x0e-\x1f\x7f]/g, '');
  const expanded = kept.replace(/[ßæœøđł]/gi, (letter) => {
    const plain = LIGATURES[letter.toLowerCase()];
    return `${letter === letter.toLowerCase() ? plain : plain.toUpperCase()}\u0338`;
  });
  return [...expanded.matchAll(numeric ? /(\d+|.)(\p{M}*)/gsu : /(.)(\p{M}*)/gsu)].map(([, letter, accents]) => {
    const digits = numeric && /^\d/.test(letter) ? letter.replace(/^0+(?=.)/, '') : undefined;
    const base = digits === undefined ? letter.toLowerCase() : `${digits.length}`.padStart(10, '0') + digits;
    // The acute accent comes before the grave.
    return { base, accents: accents.replaceAll('\u0301', '\u02ff'), isUpper: letter !== letter.toLowerCase() };
  });
}

export function localeCompare(
  self: unknown,
  other: unknown,
  _locales?: unknown,
  options: CollatorOptions = {},
): number {
  if (self === null || self === undefined)
    throw new TypeError('String.prototype.localeCompare called on null or undefined');
  const { sensitivity = 'variant', caseFirst } = options;
  const left = unitsOf(`${self}`, options);
  const right = unitsOf(`${other}`, options);
  let byAccent = 0;
  let byCase = 0;
  for (let at = 0; at < left.length && at < right.length; at++) {
    const order = compareBases(left[at].base, right[at].base);
    if (order !== 0) return order;
    byAccent ||= comparePlainly(left[at].accents, right[at].accents);
    byCase ||= (Number(left[at].isUpper) - Number(right[at].isUpper)) * (caseFirst === 'upper' ? -1 : 1);
  }
  if (sensitivity === 'base' || sensitivity === 'case') byAccent = 0;
  if (sensitivity === 'base' || sensitivity === 'accent') byCase = 0;
  return Math.sign(left.length - right.length) || byAccent || byCase || 0;
}

interface NumberOptions {
  style?: string;
  currency?: string;
  notation?: string;
  useGrouping?: boolean;
  minimumIntegerDigits?: number;
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  maximumSignificantDigits?: number;
}

const CURRENCY_SIGNS: Record<string, string> = { USD: '$', EUR: '€', GBP: '£', JPY: '¥', INR: '₹' };

/** The digits of `size` times 10 ** `places`, rounded half up in decimal, as they are written. */
function scaledDigits(size: number | bigint, places: number): string {
  const [, whole, fraction = '', exponent = 0] = /^(\d+)(?:\.(\d+))?(?:e(.+))?$/.exec(`${size}`) as string[];
  const shift = places + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction);
  const unit = 10n ** BigInt(Math.abs(shift));
  return `${shift >= 0 ? digits * unit : (digits + unit / 2n) / unit}`;
}

function formatNumber(self: unknown, _locales?: unknown, options: NumberOptions = {}): string {
  const { style = 'decimal', notation = 'standard', maximumSignificantDigits } = options;
  if (style === 'unit' || notation !== 'standard') {
    const { unsupported }: typeof import('../errors') = require('../errors');
    throw unsupported(`toLocaleString with ${style === 'unit' ? 'a unit' : `${notation} notation`}`);
  }
  const value =
    typeof self === 'bigint' || self instanceof BigInt ? self.valueOf() : Number.prototype.valueOf.call(self);
  const currency = style === 'currency' ? `${options.currency}`.toUpperCase() : undefined;
  const usual = currency && currency !== 'JPY' ? 2 : 0;
  const least = options.minimumFractionDigits ?? Math.min(usual, options.maximumFractionDigits ?? usual);
  let most = options.maximumFractionDigits ?? Math.max(least, style === 'decimal' ? 3 : usual);
  let size = value < 0 ? -value : value;
  let text = Number.isNaN(size) ? 'NaN' : '∞';
  if (typeof size === 'bigint' || Number.isFinite(size)) {
    if (maximumSignificantDigits) [size, most] = [Number(Number(size).toPrecision(maximumSignificantDigits)), 100];
    const digits = scaledDigits(size, most + (style === 'percent' ? 2 : 0));
    const padded = digits.padStart(most + (options.minimumIntegerDigits ?? 1), '0');
    const whole = padded.slice(0, padded.length - most);
    const fraction = padded.slice(whole.length).replace(/0+$/, '').padEnd(least, '0');
    text =
      (options.useGrouping === false ? whole : whole.replace(/\B(?=(?:\d{3})+$)/g, ',')) + (fraction && `.${fraction}`);
  }
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return `${sign}${currency ? (CURRENCY_SIGNS[currency] ?? `${currency}\u00a0`) : ''}${text}${style === 'percent' ? '%' : ''}`;
}

export { formatNumber as toLocaleString };
