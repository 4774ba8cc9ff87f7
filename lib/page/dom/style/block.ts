/** A list of CSS declarations. https://drafts.csswg.org/cssom/#css-declaration-blocks */
import { remembering, splitOutside } from './syntax';
import { noteCss } from './motion-use';
import { isTimingShorthand, longhandsOf, TIMINGS, timingIn } from './timings';
import { condense, isProperty, normalizeValue, SHORTHAND_OF, SHORTHANDS, spread } from './values';

const IMPORTANT = ' !important';

const check = remembering((name, value) => (isProperty(name) ? normalizeValue(name, value) : undefined));

export const canonicalName = (name: string): string => (name.startsWith('--') ? name : name.toLowerCase());

export class Block {
  /** By longhand, or by a shorthand that is not split. Each ends with IMPORTANT if it is so. */
  readonly values = new Map<string, string>();

  constructor(text: string) {
    for (const declaration of text ? splitOutside(text, ';}') : []) {
      const parts = /^([\w-]+)\s*:(.*?)(!\s*important)?$/is.exec(declaration);
      if (!parts) continue;
      const name = canonicalName(parts[1]);
      if (parts[3] || !this.isImportant(name)) this.set(name, parts[2], Boolean(parts[3]));
    }
  }

  #read(name: string): string {
    const values = SHORTHANDS.get(name)?.map((longhand) => this.values.get(longhand));
    if (!values) return this.values.get(name) ?? this.#readTiming(name);
    const important = values.filter((value) => value?.endsWith(IMPORTANT)).length;
    if (values.includes(undefined) || important % values.length > 0) return '';
    return condense(values.map((value) => (value as string).replace(IMPORTANT, ''))) + (important ? IMPORTANT : '');
  }

  #readTiming(name: string): string {
    const whole = TIMINGS.has(name) && this.values.get(name.slice(0, name.indexOf('-')));
    if (!whole || whole.includes('var(')) return '';
    return timingIn(name, whole.replace(IMPORTANT, '')) + (whole.endsWith(IMPORTANT) ? IMPORTANT : '');
  }

  get(name: string): string {
    return this.#read(name).replace(IMPORTANT, '');
  }

  isImportant(name: string): boolean {
    return this.#read(name).endsWith(IMPORTANT);
  }

  /** An empty value removes it. Returns whether anything changed. */
  set(name: string, given: string, isImportant: boolean): boolean {
    const value = given === '' ? '' : check(name, given);
    if (value === undefined) return false;
    if (isTimingShorthand(name) || TIMINGS.has(name)) noteCss(() => name);
    if (isTimingShorthand(name)) {
      const replaced = longhandsOf(name).filter((longhand) => this.values.delete(longhand));
      return this.#store(name, value, isImportant) || replaced.length > 0;
    }
    const longhands = SHORTHANDS.get(name);
    if (!longhands) return this.#store(name, value, isImportant);
    const parts = spread(value, longhands.length);
    return longhands.filter((longhand, index) => this.#store(longhand, parts[index], isImportant)).length > 0;
  }

  #store(name: string, value: string | undefined, isImportant: boolean): boolean {
    if (!value) return this.values.delete(name);
    const stored = isImportant ? value + IMPORTANT : value;
    if (this.values.get(name) === stored) return false;
    this.values.set(name, stored);
    return true;
  }

  toString(): string {
    let text = '';
    let written: string[] | undefined;
    this.values.forEach((value, name) => {
      const shorthand = SHORTHAND_OF.get(name);
      const whole = shorthand && this.#read(shorthand);
      if (whole && written?.includes(shorthand)) return;
      if (whole) (written ??= []).push(shorthand);
      text += `${text && ' '}${whole ? shorthand : name}: ${whole || value};`;
    });
    return text;
  }
}
