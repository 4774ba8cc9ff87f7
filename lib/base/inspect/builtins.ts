/** The shapes of all that is neither a plain object nor an array. */
import { isBox, type Kind, kindOf, namedKeys, peekIterator, typedArrayName, unbox } from './kinds';
import { layOut } from './layout';
import { type Context, plural } from './options';
import { formatPrimitive } from './primitives';
import { formatProperty, type Key } from './properties';
import { keysOf, limitOf, noteRest, objectShape, prefixOf, type Shape, type Subject } from './shapes';

const native = binding('introspect');
type Describe = (subject: Subject, context: Context) => Shape;

function braced(subject: Subject, context: Context, prefix: string, items?: Shape['items']): Shape {
  return { base: '', open: `${prefix}{`, close: '}', keys: keysOf(subject.value, context), items };
}

/** An object that is shown as one piece of text, with braces only if it has properties. */
function atom(subject: Subject, context: Context, base: string, style: string): Shape {
  return { ...braced(subject, context, ''), base, bare: context.stylize(base, style) };
}

function sizeOf(value: object, Type: MapConstructor | SetConstructor): number {
  return Reflect.get(Type.prototype, 'size', value);
}

const collection: Describe = (subject, context) => {
  const Type = subject.kind === 'Map' ? Map : Set;
  const size = sizeOf(subject.value, Type);
  const items = (level: number) => {
    const shown = [];
    for (const [key, value] of (Type as MapConstructor).prototype.entries.call(subject.value)) {
      if (shown.length >= limitOf(context)) break;
      const text = context.show(key, level, 2);
      shown.push(Type === Map ? `${text} => ${context.show(value, level, 2)}` : text);
    }
    return noteRest(shown, size - shown.length);
  };
  return braced(subject, context, prefixOf(subject, subject.kind, `(${size})`), size > 0 ? items : undefined);
};

const iterator: Describe = (subject, context) => {
  const { items, hasKeys } = peekIterator(subject.value);
  const kind = hasKeys ? subject.kind.replace('Iterator', 'Entries') : subject.kind;
  const tag = subject.tag === '' || subject.tag === subject.kind ? '' : `[${subject.tag}] `;
  return braced(subject, context, `${tag}[${kind}] `, (level) => {
    const shown = items.slice(0, limitOf(context)).map((item) => {
      if (!hasKeys) return context.show(item, level, 2);
      const pair = (item as unknown[]).map((part) => context.show(part, level, 2));
      context.indentation += 2;
      const text = layOut(context, { base: '', open: '[', close: ']' }, pair, level);
      context.indentation -= 2;
      return text;
    });
    return noteRest(shown, items.length - shown.length);
  });
};

const weakCollection: Describe = (subject, context) =>
  braced(subject, context, prefixOf(subject, subject.kind), () => [context.stylize('<items unknown>', 'special')]);

function showGetters(context: Context, value: object, names: string[], level: number): string[] {
  return names.map((name) => `[${name}]: ${context.show(Reflect.get(value, name), level, 2)}`);
}

const typedArray: Describe = (subject, context) => {
  const array = subject.value as Uint8Array;
  const length: number = Reflect.get(Uint8Array.prototype, 'length', array);
  const { showHidden } = context.options;
  const items = (level: number) => {
    const count = Math.min(length, limitOf(context));
    const shown = noteRest(
      Array.from({ length: count }, (_, at) => formatPrimitive(array[at], context)),
      length - count,
    );
    const hidden = showHidden ? ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset', 'buffer'] : [];
    return [...shown, ...showGetters(context, array, hidden, level)];
  };
  return {
    base: '',
    open: `${prefixOf(subject, typedArrayName(array) as string, `(${length})`)}[`,
    close: ']',
    list: array,
    keys: namedKeys(array, !showHidden),
    items: length > 0 || showHidden ? items : undefined,
  };
};

const arrayBuffer: Describe = (subject, context) =>
  braced(subject, context, prefixOf(subject, subject.kind), (level) => {
    const buffer = subject.value as ArrayBuffer;
    const size = showGetters(context, buffer, ['byteLength'], level);
    // As the hidden property of a typed array, its bytes have been shown already.
    if (kindOf(context.ancestors.at(-2)) === 'TypedArray') return size;
    if (buffer.detached) return [context.stylize('(detached)', 'special'), ...size];
    const bytes = new Uint8Array(buffer);
    const shown = bytes.subarray(0, limitOf(context));
    const pairs = binding('text').decode(shown, 'hex').match(/../g) ?? [];
    const rest = bytes.length > shown.length ? ` ... ${plural(bytes.length - shown.length, 'more byte')}` : '';
    return [`${context.stylize('[Uint8Contents]', 'special')}: <${pairs.join(' ')}${rest}>`, ...size];
  });

const promise: Describe = (subject, context) =>
  braced(subject, context, prefixOf(subject, 'Promise'), (level) => {
    const [state, result] = native.promiseDetails(subject.value);
    if (state === 0) return [context.stylize('<pending>', 'special')];
    const shown = context.show(result, level, 2);
    return [state === 1 ? shown : `${context.stylize('<rejected>', 'special')} ${shown}`];
  });

function isClass(value: object): boolean {
  const source = Function.prototype.toString.call(value);
  if (/^class\b(?!\s*\()/.test(source)) return true;
  // The library's own classes have no source. Only a class has a fixed prototype and no native code besides.
  const prototype = Object.getOwnPropertyDescriptor(value, 'prototype');
  return (
    prototype?.writable === false &&
    native.classOf(value) === native.classOf(isClass) &&
    source.includes('[native code]')
  );
}

function classText({ value, className, tag }: Subject): string {
  const words = [`class ${(Object.hasOwn(value, 'name') && (value as AnyFunction).name) || '(anonymous)'}`];
  if (className !== 'Function' && className !== null) words.push(`[${className}]`);
  if (tag !== '') words.push(`[${tag}]`);
  const parent = className === null ? '[null prototype]' : Object.getPrototypeOf(value).name;
  return `[${words.join(' ')}${parent ? ` extends ${parent}` : ''}]`;
}

function functionText({ value, kind, className, tag }: Subject): string {
  const { name } = value as AnyFunction;
  const words = [
    `[${kind}${className === null ? ' (null prototype)' : ''}${name === '' ? ' (anonymous)' : `: ${String(name)}`}]`,
  ];
  if (className !== kind && className !== null) words.push(className);
  if (tag !== '' && tag !== className) words.push(`[${tag}]`);
  return words.join(' ');
}

const callable: Describe = (subject, context) =>
  atom(subject, context, isClass(subject.value) ? classText(subject) : functionText(subject), 'special');

function labelled(subject: Subject, context: Context, text: string): Shape {
  const prefix = prefixOf(subject, subject.kind);
  return atom(subject, context, prefix === `${subject.kind} ` ? text : prefix + text, subject.kind.toLowerCase());
}

function box(subject: Subject, context: Context, primitive: unknown): Shape {
  const { kind, className, tag } = subject;
  const label = className === kind ? kind : `${kind} (${className ?? 'null prototype'})`;
  const text = `[${label}: ${formatPrimitive(primitive, { ...context, stylize: (plain) => plain })}]`;
  const shape = atom(subject, context, tag === '' || tag === className ? text : `${text} [${tag}]`, kind.toLowerCase());
  if (typeof primitive === 'string') shape.keys.splice(0, primitive.length);
  return shape;
}

const namespace: Describe = (subject, context) => {
  const { value } = subject;
  const entry = (key: Key, level: number) => {
    try {
      return formatProperty(context, value, key, level, false);
    } catch {
      return `${String(key)}: ${context.stylize('<uninitialized>', 'special')}`;
    }
  };
  const items = (level: number) => Object.getOwnPropertyNames(value).map((key) => entry(key, level));
  return { base: '', open: `${prefixOf(subject, 'Module')}{`, close: '}', keys: [], items };
};

const DESCRIBE: Partial<Record<Kind, Describe>> = {
  Map: collection,
  Set: collection,
  'Map Iterator': iterator,
  'Set Iterator': iterator,
  WeakMap: weakCollection,
  WeakSet: weakCollection,
  TypedArray: typedArray,
  ArrayBuffer: arrayBuffer,
  SharedArrayBuffer: arrayBuffer,
  Promise: promise,
  Function: callable,
  AsyncFunction: callable,
  GeneratorFunction: callable,
  AsyncGeneratorFunction: callable,
  Module: namespace,
  Arguments: (subject, context) => braced(subject, context, '[Arguments] '),
  RegExp: (subject, context) =>
    labelled(subject, context, RegExp.prototype.toString.call(new RegExp(subject.value as RegExp))),
  Date(subject, context) {
    const time = Date.prototype.getTime.call(subject.value);
    return labelled(subject, context, Number.isNaN(time) ? 'Invalid Date' : new Date(time).toISOString());
  },
  DataView: (subject, context) =>
    braced(subject, context, prefixOf(subject, 'DataView'), (level) =>
      showGetters(
        context,
        subject.value,
        (subject.value as DataView<ArrayBuffer>).buffer.detached ? ['buffer'] : ['byteLength', 'byteOffset', 'buffer'],
        level,
      ),
    ),
};

export const builtinShape: Describe = (subject, context) => {
  const { kind, value } = subject;
  return isBox(kind) ? box(subject, context, unbox(value, kind)) : (DESCRIBE[kind] ?? objectShape)(subject, context);
};
