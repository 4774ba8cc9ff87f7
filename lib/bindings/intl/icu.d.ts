/** Something that ICU has opened. It is closed when it is collected. */
type IcuObject<Kind extends string> = { readonly kind: Kind };

/** The text, and then for each field its category, its number, its start and its end. */
type IcuFormatted = [text: string, ...fields: number[]];

/** A string has exact digits. Both ends of a range must be of one type. */
type IcuNumber = number | string;

type IcuList = 'locales' | 'collators' | 'collations' | 'calendars' | 'numberingSystems' | 'zones' | 'places';

interface Bindings {
  /** A `locale` is ICU's id, and not a language tag. A number that picks a kind or a style is that of ICU's enum. */
  icu: {
    defaultLocale(): string;
    idOfTag(tag: string): string;
    tagOfId(locale: string): string;
    maximize(locale: string): string;
    minimize(locale: string): string;
    isRightToLeft(locale: string): boolean;
    /** `subject` is a locale or a region to narrow it to, or empty. */
    list(list: IcuList, subject: string): string[];
    /** A string, a table or a list of numbers. Keys that are not needed are empty. */
    readResource<Value>(bundle: string, ...keys: [string, string, string]): Value | undefined;
    openNames(locale: string, isShort: boolean, hasDialects: boolean, substitutes: boolean): IcuObject<'names'>;
    displayName(names: IcuObject<'names'>, type: string, code: string): string | undefined;

    numberingSystem(locale: string): string;
    currencyDigits(code: string): number;
    openNumber(locale: string, skeleton: string): IcuObject<'number'>;
    openNumberRange(locale: string, skeleton: string): IcuObject<'numberRange'>;
    formatNumber(format: IcuObject<'number'>, value: IcuNumber, listsFields: boolean): IcuFormatted;
    formatNumberRange(format: IcuObject<'numberRange'>, from: IcuNumber, to: IcuNumber): IcuFormatted;
    openPlurals(locale: string, isOrdinal: boolean): IcuObject<'plurals'>;
    listPlurals(rules: IcuObject<'plurals'>): string[];
    selectPlural(format: IcuObject<'number'>, value: number, rules: IcuObject<'plurals'>): string;
    selectRangePlural(format: IcuObject<'numberRange'>, from: number, to: number, rules: IcuObject<'plurals'>): string;
    openRelativeTime(locale: string, style: number): IcuObject<'relative'>;
    formatRelativeTime(format: IcuObject<'relative'>, value: number, unit: number, isNumeric: boolean): IcuFormatted;

    /** `TZ`, as the C library has it. */
    zoneSetting(): string | undefined;
    localZone(): string;
    canonicalZone(zone: string): string | undefined;
    openPatterns(locale: string): IcuObject<'patterns'>;
    bestPattern(patterns: IcuObject<'patterns'>, skeleton: string): string;
    skeletonOf(pattern: string): string;
    hourCycle(patterns: IcuObject<'patterns'>): number;
    fieldName(patterns: IcuObject<'patterns'>, field: number, width: number): string;
    openDate(locale: string, zone: string, pattern: string, dateStyle: number, timeStyle: number): IcuObject<'date'>;
    patternOf(format: IcuObject<'date'>): string;
    formatDate(format: IcuObject<'date'>, time: number, listsFields: boolean): IcuFormatted;
    openDateRange(locale: string, zone: string, skeleton: string): IcuObject<'dateRange'>;
    /** `single` lends its calendar. */
    formatDateRange(format: IcuObject<'dateRange'>, single: IcuObject<'date'>, from: number, to: number): IcuFormatted;

    openCollator(locale: string): IcuObject<'collator'>;
    collatorAttribute(collator: IcuObject<'collator'>, attribute: number): number;
    compare(collator: IcuObject<'collator'>, left: string, right: string): number;
    changeCase(locale: string, text: string, toUpper: boolean): string;
    openList(locale: string, type: number, width: number): IcuObject<'list'>;
    formatList(format: IcuObject<'list'>, joined: string, lengths: Int32Array): IcuFormatted;
    openSegmenter(locale: string, kind: number): IcuObject<'segmenter'>;
    /** Where each segment ends, negated if it is like a word. */
    segment(segmenter: IcuObject<'segmenter'>, text: string): number[];
    openDecoder(charset: string, isFatal: boolean): IcuObject<'decoder'>;
    /** Undefined if the bytes are ill-formed and that is fatal. */
    decode(decoder: IcuObject<'decoder'>, bytes: Uint8Array, isLast: boolean): string | undefined;
  };
}
