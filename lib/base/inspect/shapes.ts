/** What an object looks like from outside, and the items that it holds besides its properties. */
import { enumerableKeys, type Kind, namedKeys } from './kinds';
import type { Frame } from './layout';
import { type Context, plural } from './options';
import { formatSlot, type Key } from './properties';

export interface Subject {
  value: object;
  kind: Kind;
  /** Its constructor's name, or null if it has no prototype. */
  className: string | null;
  /** Its Symbol.toStringTag, if that adds anything. */
  tag: string;
}

export interface Shape extends Frame {
  keys: Key[];
  /** Absent if there are none. `level` is that of the items. */
  items?: (level: number) => string[];
  /** Shown in place of the braces if there are no keys and no items. */
  bare?: string;
}

/** Such as `Foo(2) [tag] `. */
export function prefixOf({ className, tag }: Subject, fallback: string, size = ''): string {
  const name = className === null ? `[${fallback}${size}: null prototype] ` : `${className}${size} `;
  return tag === '' || tag === (className ?? fallback) ? name : `${name}[${tag}] `;
}

export function keysOf(value: object, { options }: Context): Key[] {
  return options.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
}

export function limitOf({ options }: Context): number {
  return Math.max(0, options.maxArrayLength ?? Infinity);
}

export function noteRest(items: string[], rest: number): string[] {
  if (rest > 0) items.push(`... ${plural(rest, 'more item')}`);
  return items;
}

function arrayItems(context: Context, array: unknown[], level: number): string[] {
  const items: string[] = [];
  const { length } = array;
  const limit = limitOf(context);
  let present: number[] | undefined;
  let nextPresent = 0;
  let at = 0;
  while (at < length && items.length < limit) {
    const slot = Object.getOwnPropertyDescriptor(array, at);
    if (slot) {
      items.push(formatSlot(context, slot, array, level));
      at++;
      continue;
    }
    // A hole may be billions long, so find its end among the keys.
    present ??= Object.keys(array)
      .filter((key) => /^(?:0|[1-9]\d*)$/.test(key))
      .map(Number);
    while (present[nextPresent] <= at) nextPresent++;
    const end = Math.min(present[nextPresent] ?? length, length);
    items.push(context.stylize(`<${plural(end - at, 'empty item')}>`, 'undefined'));
    at = end;
  }
  return noteRest(items, length - at);
}

export function arrayShape(subject: Subject, context: Context): Shape {
  const array = subject.value as unknown[];
  const isPlain = subject.className === 'Array' && subject.tag === '';
  return {
    base: '',
    open: isPlain ? '[' : `${prefixOf(subject, 'Array', `(${array.length})`)}[`,
    close: ']',
    list: array,
    keys: namedKeys(array, !context.options.showHidden),
    items: array.length > 0 ? (level) => arrayItems(context, array, level) : undefined,
  };
}

export function objectShape(subject: Subject, context: Context): Shape {
  const isPlain = subject.className === 'Object' && subject.tag === '';
  const open = isPlain ? '{' : `${prefixOf(subject, 'Object')}{`;
  return { base: '', open, close: '}', keys: keysOf(subject.value, context) };
}
