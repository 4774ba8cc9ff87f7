import type { Context } from './options';
import { escapeText, quote } from './primitives';

export type Key = string | symbol;

function formatKey(key: Key, isEnumerable: boolean, { stylize }: Context): string {
  let text: string;
  if (typeof key === 'symbol') text = stylize(escapeText(String(key)), 'symbol');
  else if (!/^[a-zA-Z_]\w*$/.test(key)) text = stylize(quote(key), 'string');
  else text = key === '__proto__' ? "['__proto__']" : stylize(key, 'name');
  return isEnumerable ? text : `[${text}]`;
}

function formatAccessor(context: Context, { get, set }: PropertyDescriptor, self: object, level: number): string {
  const special = (text: string) => context.stylize(text, 'special');
  const label = !get ? 'Setter' : set ? 'Getter/Setter' : 'Getter';
  const { getters } = context.options;
  if (!get || (getters !== true && getters !== (set ? 'set' : 'get'))) return special(`[${label}]`);
  let shown: string;
  try {
    const value = get.call(self);
    shown = context.show(value, level, 2);
    if (Object(value) === value) return `${special(`[${label}]`)} ${shown}`;
  } catch (error) {
    shown = `<Inspection threw (${context.show(error, level, 2)})>`;
  }
  return `${special(`[${label}:`)} ${shown}${special(']')}`;
}

/** The value of a property. An accessor's getter runs only if the options ask for that. */
export function formatSlot(
  context: Context,
  slot: PropertyDescriptor,
  self: object,
  level: number,
  indent = 2,
): string {
  if (slot.value === undefined && (slot.get || slot.set)) return formatAccessor(context, slot, self, level);
  return context.show(slot.value, level, indent);
}

/** `key: value`. `owner` may be a prototype of `self`. */
export function formatProperty(
  context: Context,
  owner: object,
  key: Key,
  level: number,
  isList: boolean,
  self = owner,
) {
  const slot = Object.getOwnPropertyDescriptor(owner, key) ?? { value: Reflect.get(owner, key), enumerable: false };
  const name = formatKey(key, slot.enumerable as boolean, context);
  if (context.options.compact !== true || isList) return `${name}: ${formatSlot(context, slot, self, level)}`;
  const text = formatSlot(context, slot, self, level, 3);
  const { displayWidth }: typeof import('./width') = require('./width');
  const isLong = 'value' in slot && displayWidth(text) > context.options.breakLength;
  return `${name}:${isLong ? `\n${' '.repeat(context.indentation + 3)}` : ' '}${text}`;
}
