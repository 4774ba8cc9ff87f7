/** What each `type` of input does to its value. https://html.spec.whatwg.org/multipage/input.html#states-of-the-type-attribute */
import { resolveUrl } from '../../../web/url/site';
import type { Element } from './element';
import { dom } from '../tree/native';
import type { Problems } from './controls';

export interface InputType {
  /** Where `value` lives, if not in the element's own state: in the attribute, with this default. */
  attributeDefault?: string;
  sanitize?(text: string, input: Element): string;
  isMalformed?(text: string, input: Element): boolean;
  /** NaN for text that is not valid. */
  toNumber?(text: string): number;
  toText?(value: number): string;
  /** The unit of `step`, and its default in that unit. */
  step?: [scale: number, fallback: number];
  /** The user can type in it. */
  isText?: boolean;
}

const DAY = 86_400_000;
const oneLine = (text: string) => text.replace(/[\r\n]/g, '');
const trimmed = (text: string) => oneLine(text).trim();
const parseNumber = (text: string) =>
  /^-?(\d+|\d*\.\d+)([eE][+-]?\d+)?$/.test(text) && Number.isFinite(+text) ? +text : Number.NaN;
const withoutZeroSeconds = (time: string) => time.replace(/(:00)?\.000$/, '');
const iso = (time: number) => new Date(time).toISOString();

function parseDate(text: string): number {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return !Number.isNaN(time) && iso(time).startsWith(text) ? time : Number.NaN;
}

const parseTime = (text: string) =>
  /^([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,3})?)?$/.test(text) ? Date.parse(`1970-01-01T${text}Z`) : Number.NaN;

function numeric(
  toNumber: (text: string) => number,
  toText: (value: number) => string,
  step: [number, number],
): InputType {
  return { toNumber, toText, step, sanitize: (text) => (Number.isNaN(toNumber(text)) ? '' : text) };
}

/** The limits of a numeric input. Each is NaN if it has none. */
export function limitsOf(input: Element, type: InputType): { min: number; max: number; step: number; base: number } {
  const read = (name: string, fallback: number) => {
    const value = type.toNumber?.(dom.getAttribute(input, name) ?? '') ?? Number.NaN;
    return Number.isNaN(value) ? fallback : value;
  };
  const isRange = type === TYPES.range;
  const [scale, fallback] = type.step ?? [Number.NaN, 1];
  const given = dom.getAttribute(input, 'step') ?? '';
  const step =
    given.toLowerCase() === 'any' ? Number.NaN : scale * (parseNumber(given) > 0 ? parseNumber(given) : fallback);
  return {
    min: read('min', isRange ? 0 : Number.NaN),
    max: read('max', isRange ? 100 : Number.NaN),
    step,
    base: read('min', read('value', 0)),
  };
}

/** Without the noise of binary fractions. */
export const tidy = (value: number): number => Number(value.toPrecision(15));

function clampToRange(text: string, input: Element): string {
  const { min, max, step, base } = limitsOf(input, TYPES.range);
  const given = parseNumber(text);
  let value = Math.max(min, Math.min(max, Number.isNaN(given) ? (min + max) / 2 : given));
  if (step) value = base + Math.round((value - base) / step) * step;
  return `${tidy(value > max && value - step >= min ? value - step : value)}`;
}

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/i;
const LINE: InputType = { isText: true, sanitize: oneLine };
const FIXED: InputType = { attributeDefault: '' };

export const TYPES: Record<string, InputType> = Object.assign(Object.create(null), {
  text: LINE,
  search: LINE,
  tel: LINE,
  password: LINE,
  url: {
    isText: true,
    sanitize: trimmed,
    isMalformed: (text) => resolveUrl(text, 'about:blank') === undefined || text[0] === '#',
  },
  email: {
    isText: true,
    sanitize: trimmed,
    isMalformed: (text, input) =>
      !(dom.hasAttribute(input, 'multiple') ? text.split(',') : [text]).every((one) => EMAIL.test(one.trim())),
  },
  number: { ...numeric(parseNumber, String, [1, 1]), isText: true },
  range: { ...numeric(parseNumber, String, [1, 1]), sanitize: clampToRange },
  date: numeric(parseDate, (time) => iso(time).slice(0, 10), [DAY, 1]),
  time: numeric(parseTime, (time) => withoutZeroSeconds(iso(time).slice(11, -1)), [1000, 60]),
  'datetime-local': numeric(
    (text) => (/^.{10}[T ]/.test(text) ? parseDate(text.slice(0, 10)) + parseTime(text.slice(11)) : Number.NaN),
    (time) => withoutZeroSeconds(iso(time).slice(0, -1)),
    [1000, 60],
  ),
  month: { sanitize: (text) => (/^\d{4,}-(0[1-9]|1[0-2])$/.test(text) ? text : '') },
  week: { sanitize: (text) => (/^\d{4,}-W(0[1-9]|[1-4]\d|5[0-3])$/.test(text) ? text : '') },
  color: { sanitize: (text) => (/^#[\da-f]{6}$/i.test(text) ? text.toLowerCase() : '#000000') },
  file: { sanitize: () => '' },
  checkbox: { attributeDefault: 'on' },
  radio: { attributeDefault: 'on' },
  hidden: FIXED,
  submit: FIXED,
  image: FIXED,
  reset: FIXED,
  button: FIXED,
} satisfies Record<string, InputType>);

function breaksPattern(value: string, pattern: string | null): boolean {
  try {
    return pattern !== null && !new RegExp(`^(?:${pattern})$`, 'v').test(value);
  } catch {
    // A pattern that does not compile is no constraint.
    return false;
  }
}

/** For a value that is not empty. */
export function valueProblems(input: Element, type: InputType, value: string): Problems {
  if (!type.toNumber) {
    const patternMismatch = type.isText && breaksPattern(value, dom.getAttribute(input, 'pattern'));
    return { typeMismatch: type.isMalformed?.(value, input), patternMismatch };
  }
  const number = type.toNumber(value);
  const { min, max, step, base } = limitsOf(input, type);
  const steps = (number - base) / step;
  return {
    rangeUnderflow: number < min,
    rangeOverflow: number > max,
    stepMismatch: Math.abs(steps - Math.round(steps)) > 1e-7,
  };
}
