/** `util.inspect`: walks a value, and leaves the look of each kind to the shapes. */
import { exportLate } from '../late';
import { isError, type Kind, kindOf } from './kinds';
import { layOut } from './layout';
import { type Context, custom, defaultOptions, type InspectOptions, type Stylize } from './options';
import { formatPrimitive } from './primitives';
import { formatProperty } from './properties';
import { arrayShape, objectShape, prefixOf, type Shape, type Subject } from './shapes';

const { formatPlain, stopInspecting } = binding('console');
const { proxyDetails } = binding('introspect');
const { getPrototypeOf, getOwnPropertyDescriptor } = Object;
const promisePrototype = Promise.prototype;

/** Past this much text at one indentation, nothing more is opened. */
const MOST_TEXT = 2 ** 27;

const plain: Stylize = (text) => text;
const colored: Stylize = (text, style) => {
  const codes = inspect.colors[inspect.styles[style]];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
};

function isInstance(value: object, maker: AnyFunction): boolean {
  try {
    return value instanceof maker;
  } catch {
    return false;
  }
}

function classNameOf(value: object, context: Context, level: number): string | null {
  for (let holder = value; holder !== null; holder = getPrototypeOf(holder)) {
    // AsyncLocalStorage turns this one into an accessor, which must not run.
    const maker = holder === promisePrototype ? Promise : getOwnPropertyDescriptor(holder, 'constructor')?.value;
    if (typeof maker === 'function' && maker.name !== '' && isInstance(value, maker)) return String(maker.name);
  }
  const prototype = getPrototypeOf(value);
  if (prototype === null) return null;
  if (level > (context.options.depth ?? Infinity)) return 'Object <Complex prototype>';
  const parent = classNameOf(prototype, context, level + 1);
  return `Object <${parent ?? inspect(prototype, { ...context.options, customInspect: false, depth: -1 })}>`;
}

function tagOf(value: object, className: string | null, context: Context): string {
  let tag: unknown;
  try {
    tag = Reflect.get(value, Symbol.toStringTag);
  } catch {
    // An object whose tag cannot be read is shown without one.
  }
  if (typeof tag !== 'string' || tag === className) return '';
  // A tag that is listed among the properties is not said twice.
  const own = getOwnPropertyDescriptor(value, Symbol.toStringTag);
  return own && (own.enumerable || context.options.showHidden) ? '' : tag;
}

function shapeOf(subject: Subject, context: Context): Shape {
  const { kind, value } = subject;
  if (kind === 'Array') return arrayShape(subject, context);
  if (isError(value)) {
    const { errorShape }: typeof import('./errors') = require('./errors');
    return errorShape(subject, context);
  }
  if (subject.className === 'URL' && 'href' in value)
    return { ...objectShape(subject, context), bare: `${value.href}` };
  if (kind === 'Object') return objectShape(subject, context);
  const { builtinShape }: typeof import('./builtins') = require('./builtins');
  return builtinShape(subject, context);
}

/** Under `showHidden`: the accessors and data of up to three prototypes that are the program's own. */
function inheritedProperties(value: object, context: Context, level: number): string[] {
  const seen = new Set(Reflect.ownKeys(value));
  const entries = [];
  let holder = getPrototypeOf(value);
  for (let count = 0; count < 3 && holder !== null; count++, holder = getPrototypeOf(holder)) {
    const maker = getOwnPropertyDescriptor(holder, 'constructor')?.value;
    if (typeof maker === 'function' && /\[native code\]\s*\}$/.test(Function.prototype.toString.call(maker))) break;
    for (const key of Reflect.ownKeys(holder)) {
      if (seen.has(key) || key === 'constructor') continue;
      seen.add(key);
      if (typeof getOwnPropertyDescriptor(holder, key)?.value === 'function') continue;
      entries.push(formatProperty(context, holder, key, level, false, value));
    }
  }
  return entries;
}

function formatEntries(context: Context, value: object, shape: Shape, level: number): string[] {
  const { sorted, showHidden } = context.options;
  const entries = shape.items?.(level) ?? [];
  const { keys, list } = shape;
  const itemCount = entries.length;
  for (let i = 0; i < keys.length; i++)
    entries.push(formatProperty(context, value, keys[i], level, list !== undefined));
  if (showHidden) entries.push(...inheritedProperties(value, context, level));
  if (!sorted) return entries;
  const tail = entries.splice(list ? itemCount : 0);
  return entries.concat(tail.sort(sorted === true ? undefined : sorted));
}

function formatObject(context: Context, value: object, kind: Kind, level: number): string {
  const { options, ancestors } = context;
  const className = classNameOf(value, context, level);
  const subject = { value, kind, className, tag: tagOf(value, className, context) };
  const shape = shapeOf(subject, context);
  const isEmpty = !shape.items && shape.keys.length === 0;
  const isTooDeep = level > (options.depth ?? Infinity);
  if (isEmpty && (isTooDeep || !options.showHidden)) return shape.bare ?? shape.open + shape.close;
  if (isTooDeep) {
    if (kind === 'RegExp') return shape.bare as string;
    const name = prefixOf(subject, kind === 'Other' ? 'Object' : kind).slice(0, -1);
    return context.stylize(className === null ? name : `[${name}]`, 'special');
  }

  ancestors.push(value);
  context.latestLevel = level;
  const entries = formatEntries(context, value, shape, level + 1);
  ancestors.pop();
  if (isEmpty && entries.length === 0) return shape.bare ?? shape.open + shape.close;

  const number = context.references?.get(value);
  if (number !== undefined) {
    const mark = context.stylize(`<ref *${number}>`, 'special');
    if (options.compact === true) shape.open = `${mark} ${shape.open}`;
    else shape.base = shape.base ? `${mark} ${shape.base}` : mark;
  }
  const text = layOut(context, shape, entries, level);
  const printed = (context.printed[context.indentation] ?? 0) + text.length;
  context.printed[context.indentation] = printed;
  if (printed > MOST_TEXT) options.depth = -1;
  return text;
}

function formatProxy(context: Context, proxy: object, level: number): string {
  const parts = proxyDetails(proxy);
  if (parts[0] === null) return context.stylize('<Revoked Proxy>', 'special');
  if (!context.options.showProxy) return formatTarget(context, parts[0], proxy, level);
  if (level > (context.options.depth ?? Infinity)) return context.stylize('Proxy [Array]', 'special');
  const entries = parts.map((part) => context.show(part, level + 1, 2));
  return layOut(context, { base: '', open: 'Proxy [', close: ']' }, entries, level + 1);
}

/** What a method under `inspect.custom` makes of the value, or undefined if it leaves that to us. */
function formatCustom(context: Context, value: object, self: object, level: number): string | undefined {
  const method = (value as Record<symbol, unknown>)[custom];
  if (typeof method !== 'function' || method === inspect) return undefined;
  if (getOwnPropertyDescriptor(value, 'constructor')?.value?.prototype === value) return undefined;
  const { options, stylize } = context;
  const depth = options.depth === null ? null : options.depth - level;
  const result = method.call(self, depth, { stylize, ...options }, inspect);
  if (result === self) return undefined;
  if (typeof result !== 'string') return formatValue(context, result, level);
  return result.replaceAll('\n', `\n${' '.repeat(context.indentation)}`);
}

/** `self` is `value`, or a proxy for it. No trap runs. */
function formatTarget(context: Context, value: object, self: object, level: number): string {
  const kind = kindOf(value);
  let text = kind === 'Proxy' ? formatProxy(context, value, level) : undefined;
  if (text === undefined && context.options.customInspect) {
    const customized = formatCustom(context, value, self, level);
    if (customized !== undefined) return customized;
  }
  if (text === undefined && context.ancestors.includes(value)) {
    const references = (context.references ??= new Map());
    if (!references.has(value)) references.set(value, references.size + 1);
    return context.stylize(`[Circular *${references.get(value)}]`, 'special');
  }
  text ??= formatObject(context, value, kind, level);
  return self === value ? text : `${context.stylize('Proxy(', 'special')}${text}${context.stylize(')', 'special')}`;
}

function formatValue(context: Context, value: unknown, level: number): string {
  if (typeof value === 'object' ? value === null : typeof value !== 'function') return formatPrimitive(value, context);
  return formatTarget(context, value as object, value as object, level);
}

function show(this: Context, value: unknown, level: number, indent: number): string {
  const before = this.indentation;
  this.indentation += indent;
  try {
    return formatValue(this, value, level);
  } finally {
    this.indentation = before;
  }
}

export interface Inspect {
  (value: unknown, options?: InspectOptions | boolean | null, depth?: number | null, colors?: boolean): string;
  custom: symbol;
  defaultOptions: InspectOptions;
  colors: typeof import('./colors').colors;
  styles: typeof import('./colors').styles;
}

export const inspect = function inspect(value, given, depth, colors) {
  const text = arguments.length === 1 && typeof value !== 'string' ? formatPlain(value) : undefined;
  if (text !== undefined) return text;
  const options = { ...defaultOptions };
  if (depth !== undefined) options.depth = depth;
  if (colors !== undefined) options.colors = colors;
  if (typeof given === 'boolean') options.showHidden = given;
  else Object.assign(options, given);
  const stylize = options.colors ? colored : ((options as InspectOptions).stylize ?? plain);
  return formatValue({ options, stylize, ancestors: [], indentation: 0, latestLevel: 0, printed: [], show }, value, 0);
} as Inspect;

inspect.custom = custom;
exportLate(inspect, (): typeof import('./colors') => require('./colors'), ['colors', 'styles']);
// `node:util` adds the setter.
Object.defineProperty(inspect, 'defaultOptions', {
  configurable: true,
  get() {
    stopInspecting();
    return defaultOptions;
  },
});
