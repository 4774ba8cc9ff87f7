/** Dates as American English writes them, in the local time zone or in UTC. */
import { unsupported } from '../errors';

type Field = 'weekday' | 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';
export type DateOptions = Partial<
  Record<Field | 'dateStyle' | 'timeStyle' | 'timeZone' | 'timeZoneName' | 'hourCycle', string>
> & {
  hour12?: boolean;
  fractionalSecondDigits?: number;
};
export type Part = { type: string; value: string };

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DATE = { year: 'numeric', month: 'numeric', day: 'numeric' };
const TIME = { hour: 'numeric', minute: '2-digit', second: '2-digit' };
const DATE_STYLES: Record<string, DateOptions> = {
  short: { ...DATE, year: '2-digit' },
  medium: { ...DATE, month: 'short' },
  long: { ...DATE, month: 'long' },
  full: { ...DATE, month: 'long', weekday: 'long' },
};

/** As TZ names it. Without that, by its offset. */
export function localZone(): string {
  const offset = -new Date().getTimezoneOffset();
  const process = binding('loop').scope === 'node' ? binding('loop').node.process() : undefined;
  const clock = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return process?.env.TZ || (offset === 0 ? 'UTC' : `${offset < 0 ? '-' : '+'}${clock}`);
}

/** Spells out the styles, and adds `defaults` if no field that is `required` was asked for. */
export function completeOptions(
  given: DateOptions,
  required: 'date' | 'time' | 'any',
  defaults: 'date' | 'time' | 'all',
): DateOptions {
  const { dateStyle, timeStyle, timeZone } = given;
  if (timeZone !== undefined && !isUtc(timeZone) && timeZone !== localZone())
    throw unsupported(`The time zone ${timeZone}`);
  const time = timeStyle && {
    ...TIME,
    second: timeStyle === 'short' ? undefined : '2-digit',
    timeZoneName: /long|full/.test(timeStyle) ? 'short' : undefined,
  };
  const options: DateOptions = { ...given, ...(dateStyle && DATE_STYLES[dateStyle]), ...time };
  const hasDate = required !== 'time' && (options.weekday || options.year || options.month || options.day);
  const hasTime = required !== 'date' && (options.hour || options.minute || options.second);
  return hasDate || hasTime
    ? options
    : { ...options, ...(defaults !== 'time' && DATE), ...(defaults !== 'date' && TIME) };
}

const isUtc = (zone = '') => /^(?:Etc\/)?(?:UTC|GMT)$/i.test(zone);
const digits = (value: number, style?: string) => style && (style === '2-digit' ? `0${value}`.slice(-2) : `${value}`);
const named = (name: string, style?: string) => style && name.slice(0, { short: 3, narrow: 1 }[style]);

/** Each is the text that goes before it unless it is first, its type and its value, if it is wanted. */
function joined(...fields: [separator: string, type: string, value: string | undefined | false][]): Part[] {
  const wanted = fields.filter(([, , value]) => value);
  return wanted
    .flatMap(([separator, type, value]) => [
      { type: 'literal', value: separator },
      { type, value: value as string },
    ])
    .slice(1);
}

function dateParts(shifted: Date, { weekday, year, month, day }: DateOptions): Part[] {
  const isNamed = month !== undefined && month !== 'numeric' && month !== '2-digit';
  return joined(
    ['', 'weekday', named(WEEKDAYS[shifted.getUTCDay()], weekday)],
    [', ', 'month', isNamed ? named(MONTHS[shifted.getUTCMonth()], month) : digits(shifted.getUTCMonth() + 1, month)],
    [isNamed || !month ? ' ' : '/', 'day', digits(shifted.getUTCDate(), day)],
    [!isNamed ? '/' : day ? ', ' : ' ', 'year', digits(shifted.getUTCFullYear(), year)],
  );
}

function timeParts(shifted: Date, offset: number, options: DateOptions): Part[] {
  const { hour, minute, second, fractionalSecondDigits } = options;
  const hours = shifted.getUTCHours();
  const hasPeriod = options.hour12 ?? !/^h2/.test(options.hourCycle ?? '');
  const minutes = Math.abs(offset) % 60;
  const zone =
    offset === 0
      ? 'UTC'
      : `GMT${offset > 0 ? '+' : '-'}${Math.floor(Math.abs(offset) / 60)}${minutes ? `:${minutes}` : ''}`;
  return joined(
    ['', 'hour', hasPeriod ? digits(hours % 12 || 12, hour) : digits(hours, hour && '2-digit')],
    [':', 'minute', digits(shifted.getUTCMinutes(), minute && (hour || second ? '2-digit' : 'numeric'))],
    [':', 'second', digits(shifted.getUTCSeconds(), second && (minute ? '2-digit' : 'numeric'))],
    ['.', 'fractionalSecond', `${1000 + shifted.getUTCMilliseconds()}`.slice(1, 1 + (fractionalSecondDigits ?? 0))],
    [' ', 'dayPeriod', hour && hasPeriod && (hours < 12 ? 'AM' : 'PM')],
    [' ', 'timeZoneName', options.timeZoneName && zone],
  );
}

export function partsOfDate(time: number, options: DateOptions): Part[] {
  if (Number.isNaN(time)) throw new RangeError('Invalid time value');
  const offset = isUtc(options.timeZone) ? 0 : -new Date(time).getTimezoneOffset();
  const shifted = new Date(time + offset * 60_000);
  const [date, clock] = [dateParts(shifted, options), timeParts(shifted, offset, options)];
  const between =
    date.length > 0 && clock.length > 0 ? [{ type: 'literal', value: options.month === 'long' ? ' at ' : ', ' }] : [];
  return [...date, ...between, ...clock];
}

export const textOf = (parts: Part[]) => parts.map((part) => part.value).join('');

function dateMethod(required: 'date' | 'time' | 'any', defaults: 'date' | 'time' | 'all') {
  return (self: unknown, _locales?: unknown, options: DateOptions = {}) => {
    const time = Date.prototype.getTime.call(self);
    return Number.isNaN(time)
      ? 'Invalid Date'
      : textOf(partsOfDate(time, completeOptions(options, required, defaults)));
  };
}

const toLocaleText = dateMethod('any', 'all');
export { toLocaleText as toLocaleString };
export const toLocaleDateString = dateMethod('date', 'date');
export const toLocaleTimeString = dateMethod('time', 'time');
