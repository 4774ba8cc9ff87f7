import { defineService, idOf, OptionReader, open, partsOf, resolveLocale, toTags } from './service';

const icu = binding('icu');

/** Both in ICU's order. */
const TYPES = ['conjunction', 'disjunction', 'unit'];
const STYLES = ['long', 'short', 'narrow'];
const ELEMENT_FIELD = 1;

class ListFormat {
  readonly #format: IcuObject<'list'>;
  readonly #shown: { locale: string; type: string; style: string };

  constructor(locales?: unknown, given?: unknown) {
    const resolved = resolveLocale(toTags(locales), 'locales');
    const options = new OptionReader(given, 'ListFormat').readMatcher();
    const [type, style] = [options.pick('type', TYPES), options.pick('style', STYLES)];
    this.#format = open('openList', idOf(resolved), TYPES.indexOf(type), STYLES.indexOf(style));
    this.#shown = { locale: resolved.locale, type, style };
  }

  #formatted(list: Iterable<unknown> = []): IcuFormatted {
    const items: string[] = [];
    for (const item of list) {
      if (typeof item !== 'string') throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
      items.push(item);
    }
    return icu.formatList(
      this.#format,
      items.join(''),
      Int32Array.from(items, (item) => item.length),
    );
  }

  format(list?: Iterable<unknown>): string {
    return this.#formatted(list)[0];
  }

  formatToParts(list?: Iterable<unknown>) {
    return partsOf(this.#formatted(list), (field) => (field === ELEMENT_FIELD ? 'element' : undefined));
  }

  resolvedOptions() {
    return { ...this.#shown };
  }
}

export const service = defineService(ListFormat, 'locales');
