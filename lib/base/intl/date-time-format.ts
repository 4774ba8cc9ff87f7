/** Intl.DateTimeFormat, and the `toLocale…String` methods of dates. */
import {
  type Components,
  componentsOf,
  HOUR_CYCLES,
  hourCycleOf,
  patternFor,
  readComponents,
  skeletonFor,
  withHourCycle,
} from './date-patterns';
import {
  defined,
  defineService,
  hasDigits,
  hasSpans,
  idOf,
  numberingSystemOf,
  OptionReader,
  open,
  partsOf,
  remember,
  resolveLocale,
  reuse,
  toTags,
} from './service';
import { modernName } from './tags';
import { findZone, localZone } from './zones';

const icu = binding('icu');
const { getTime } = Date.prototype;

type Portion = 'date' | 'time' | 'both';

/** In ICU's order. */
const STYLES = ['full', 'long', 'medium', 'short'];
const BY_PATTERN = -2;
const LATEST_TIME = 8.64e15;

const PART_TYPES = {
  era: [0],
  year: [1, 20],
  month: [2, 26],
  day: [3],
  hour: [4, 5, 15, 16],
  minute: [6],
  second: [7],
  fractionalSecond: [8],
  weekday: [9, 19, 25],
  dayPeriod: [14, 35, 36],
  timeZoneName: [17, 23, 24, 29, 31],
  yearName: [30],
  relatedYear: [34],
};

const partType = (field: number) => Object.entries(PART_TYPES).find(([, fields]) => fields.includes(field))?.[0];

/** Those in use in one locale with the usual one first, or all. */
export const calendarsOf = (id: string) =>
  remember(`calendars ${id}`, () => icu.list('calendars', id).map((name) => modernName('calendar', name)));

export const usualHourCycle = (id: string) => HOUR_CYCLES[icu.hourCycle(open('openPatterns', id))];

function chooseHourCycle(id: string, hour12: boolean | undefined): string {
  const usual = usualHourCycle(id);
  if (hour12 === undefined || hour12 === usual.startsWith('h1')) return usual;
  return !hour12 ? 'h23' : /_JP\b/.test(id) ? 'h11' : 'h12';
}

function addDefaults(components: Components, required: Portion, defaults: Portion): Components {
  const { weekday, year, month, day, dayPeriod, hour, minute, second, fractionalSecondDigits } = components;
  const hasDate = required !== 'time' && (weekday || year || month || day);
  const hasTime = required !== 'date' && (dayPeriod || hour || minute || second || fractionalSecondDigits);
  if (hasDate || hasTime) return components;
  return {
    ...components,
    ...(defaults !== 'time' && { year: 'numeric', month: 'numeric', day: 'numeric' }),
    ...(defaults !== 'date' && { hour: 'numeric', minute: 'numeric', second: 'numeric' }),
  };
}

function readStyles(options: OptionReader, components: Components, required: Portion) {
  const [dateStyle, timeStyle] = [options.choice('dateStyle', STYLES), options.choice('timeStyle', STYLES)];
  if (!dateStyle && !timeStyle) return undefined;
  const clash = Object.keys(components).find((name) => components[name]);
  if (clash) throw new TypeError(`Can't set option ${clash} when ${dateStyle ? 'dateStyle' : 'timeStyle'} is used`);
  if (required === 'date' && timeStyle) throw new TypeError('Invalid option : timeStyle');
  if (required === 'time' && dateStyle) throw new TypeError('Invalid option : dateStyle');
  return { dateStyle, timeStyle };
}

function prepare(locales: unknown, given: unknown, required: Portion, defaults: Portion) {
  const tags = toTags(locales);
  const options = new OptionReader(given, 'DateTimeFormat', true).readMatcher();
  const [calendar, numbers] = [options.keyword('calendar'), options.keyword('numberingSystem')];
  const [hour12, givenCycle] = [options.flag('hour12'), options.choice('hourCycle', HOUR_CYCLES)];
  const { locale, base, keywords } = resolveLocale(tags, 'locales', {
    ca: [calendar, (value) => calendarsOf('').includes(value)],
    hc: [hour12 === undefined ? givenCycle : null, (value) => HOUR_CYCLES.includes(value)],
    nu: [numbers, hasDigits],
  });
  const zoneName = options.text('timeZone');
  const zone = zoneName === undefined ? localZone() : findZone(zoneName);
  const components = readComponents(options);
  options.choice('formatMatcher', ['best fit', 'basic']);
  const styles = readStyles(options, components, required);

  const id = idOf({ base, keywords: { ...keywords, hc: undefined } });
  const patterns = open('openPatterns', id);
  const cycle = keywords.hc ?? chooseHourCycle(id, hour12);
  const idWithCycle = idOf({ base, keywords: { ...keywords, hc: cycle } });
  let format: IcuObject<'date'> | undefined;
  let pattern: string;
  if (styles) {
    const [dateStyle, timeStyle] = Object.values(styles).map((style) => STYLES.indexOf(style ?? ''));
    format = open('openDate', id, zone.id, '', dateStyle, timeStyle);
    pattern = icu.patternOf(format);
    if (styles.timeStyle && hourCycleOf(pattern) !== cycle)
      [format, pattern] = [undefined, withHourCycle(patterns, pattern, cycle)];
  } else {
    const skeleton = skeletonFor(addDefaults(components, required, defaults), cycle);
    pattern = components.hour ? patternFor(patterns, skeleton, cycle) : icu.bestPattern(patterns, skeleton);
  }
  format ??= open('openDate', id, zone.id, pattern, BY_PATTERN, BY_PATTERN);
  return { locale, id, idWithCycle, calendar: keywords.ca, zone, pattern, styles, format };
}

const settingsFor = (locales: unknown, options: unknown, required: Portion, defaults: Portion) =>
  reuse(`${required} ${defaults} ${icu.zoneSetting()}`, locales, options, () =>
    prepare(locales, options, required, defaults),
  );

function toTime(given: unknown): number {
  const time = given === undefined ? getTime.call(new Date()) : Math.trunc(+(given as number));
  if (Math.abs(time) <= LATEST_TIME) return time;
  throw new RangeError('Invalid time value');
}

/** V8 keeps the plain space before AM and PM that pages have come to count on. */
function withPlainSpaces(formatted: IcuFormatted): IcuFormatted {
  formatted[0] = formatted[0].replaceAll('\u202f', ' ');
  return formatted;
}

const formatDate = (format: IcuObject<'date'>, time: number, listsFields = false) =>
  withPlainSpaces(icu.formatDate(format, time, listsFields));

const textOf = (format: IcuObject<'date'>, time: number) => formatDate(format, time)[0];

class DateTimeFormat {
  readonly #settings: ReturnType<typeof prepare>;
  #format: ((time?: unknown) => string) | undefined;

  constructor(locales?: unknown, options?: unknown) {
    this.#settings = settingsFor(locales, options, 'both', 'date');
  }

  get format() {
    const { format } = this.#settings;
    return (this.#format ??= (time) => textOf(format, toTime(time)));
  }

  formatToParts(time?: unknown) {
    return partsOf(formatDate(this.#settings.format, toTime(time), true), partType);
  }

  /** Undefined if both ends look the same. */
  #formatRange(from: unknown, to: unknown): IcuFormatted | undefined {
    if (from === undefined || to === undefined) throw new TypeError('Invalid startDate or endDate : undefined');
    const { idWithCycle, zone, pattern, format } = this.#settings;
    const range = open('openDateRange', idWithCycle, zone.id, icu.skeletonOf(pattern));
    const formatted = icu.formatDateRange(range, format, toTime(from), toTime(to));
    return hasSpans(formatted) ? withPlainSpaces(formatted) : undefined;
  }

  formatRange(from: unknown, to: unknown): string {
    return this.#formatRange(from, to)?.[0] ?? textOf(this.#settings.format, toTime(from));
  }

  formatRangeToParts(from: unknown, to: unknown) {
    const formatted = this.#formatRange(from, to) ?? formatDate(this.#settings.format, toTime(from), true);
    return partsOf(formatted, partType, true);
  }

  resolvedOptions() {
    const { locale, id, calendar, zone, pattern, styles } = this.#settings;
    const hourCycle = hourCycleOf(pattern);
    return defined({
      locale,
      calendar: calendar ?? calendarsOf(id)[0],
      numberingSystem: numberingSystemOf(id),
      timeZone: zone.name,
      hourCycle,
      hour12: hourCycle?.startsWith('h1'),
      ...(styles ?? componentsOf(pattern)),
    });
  }
}

export const service = defineService(DateTimeFormat, 'locales', true);

const dateMethod = (portion: Portion) => (self: unknown, locales?: unknown, options?: unknown) => {
  const time = getTime.call(self);
  return Number.isNaN(time) ? 'Invalid Date' : textOf(settingsFor(locales, options, portion, portion).format, time);
};

const formatLocally = dateMethod('both');
export { formatLocally as toLocaleString };
export const toLocaleDateString = dateMethod('date');
export const toLocaleTimeString = dateMethod('time');
