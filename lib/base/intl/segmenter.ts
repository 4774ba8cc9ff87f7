import { defineService, idOf, OptionReader, open, resolveLocale, toTags } from './service';

const icu = binding('icu');

/** With ICU's number for each. */
const GRANULARITIES: Record<string, number> = { grapheme: 0, word: 1, sentence: 3 };

class Segments {
  readonly #input: string;
  readonly #ends: number[];
  readonly #marksWords: boolean;

  constructor(input: string, ends: number[], marksWords: boolean) {
    this.#input = input;
    this.#ends = ends;
    this.#marksWords = marksWords;
  }

  #segmentAt(at: number) {
    const [input, index, end] = [this.#input, Math.abs(this.#ends[at - 1] ?? 0), this.#ends[at]];
    const found = { segment: input.slice(index, Math.abs(end)), index, input };
    return this.#marksWords ? { ...found, isWordLike: end < 0 } : found;
  }

  containing(position: number) {
    const index = Math.trunc(+position) || 0;
    if (index < 0 || index >= this.#input.length) return undefined;
    let [low, high] = [0, this.#ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (Math.abs(this.#ends[middle]) > index) high = middle;
      else low = middle + 1;
    }
    return this.#segmentAt(low);
  }

  *[Symbol.iterator]() {
    for (let at = 0; at < this.#ends.length; at++) yield this.#segmentAt(at);
  }
}

class Segmenter {
  readonly #id: string;
  readonly #shown: { locale: string; granularity: string };

  constructor(locales?: unknown, given?: unknown) {
    const tags = toTags(locales);
    const granularity = new OptionReader(given, 'Segmenter')
      .readMatcher()
      .pick('granularity', Object.keys(GRANULARITIES));
    const resolved = resolveLocale(tags, 'locales');
    this.#id = idOf(resolved);
    this.#shown = { locale: resolved.locale, granularity };
  }

  segment(text: unknown): Segments {
    const { granularity } = this.#shown;
    const input = `${text}`;
    const ends = icu.segment(open('openSegmenter', this.#id, GRANULARITIES[granularity]), input);
    return new Segments(input, ends, granularity === 'word');
  }

  resolvedOptions() {
    return { ...this.#shown };
  }
}

export const service = defineService(Segmenter, 'locales');
