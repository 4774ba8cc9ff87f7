/** What an object really is, whatever its prototype or its tag may say. @inert */

const native = binding('introspect');
const { classOf } = native;

function mappedArguments(): unknown {
  // Only sloppy code makes one, and the library is strict.
  return Function('return arguments')();
}

const SAMPLES = {
  Object: {},
  Array: [],
  Error: new Error(),
  Number: Object(0),
  String: Object(''),
  Boolean: Object(false),
  Symbol: Object(Symbol.iterator),
  BigInt: Object(0n),
  Date: new Date(0),
  RegExp: /./,
  Map: new Map(),
  Set: new Set(),
  WeakMap: new WeakMap(),
  WeakSet: new WeakSet(),
  'Map Iterator': new Map().keys(),
  'Set Iterator': new Set().keys(),
  Promise: new Promise(() => {}),
  Proxy: new Proxy({}, {}),
  ArrayBuffer: new ArrayBuffer(0),
  SharedArrayBuffer: new SharedArrayBuffer(0),
  DataView: new DataView(new ArrayBuffer(0)),
  Generator: (function* () {})(),
  AsyncGenerator: (async function* () {})(),
  GeneratorFunction: function* () {},
  AsyncFunction: async () => {},
  AsyncGeneratorFunction: async function* () {},
  Arguments: (function () {
    return arguments;
  })(),
};

export type Kind = keyof typeof SAMPLES | 'TypedArray' | 'Function' | 'Module' | 'Other' | 'Primitive';

const kinds: (Kind | undefined)[] = ['Primitive'];
for (const [kind, sample] of Object.entries(SAMPLES)) kinds[classOf(sample)] = kind as Kind;

function findKind(value: object): Kind {
  if (typeof value === 'function') return 'Function';
  if (ArrayBuffer.isView(value)) return 'TypedArray';
  if (classOf(value) === classOf(mappedArguments())) return 'Arguments';
  const tag = Object.getOwnPropertyDescriptor(value, Symbol.toStringTag);
  return tag?.value === 'Module' && !Object.isExtensible(value) ? 'Module' : 'Other';
}

export function kindOf(value: unknown): Kind {
  return (kinds[classOf(value)] ??= findKind(value as object));
}

/** What a Map's or a Set's iterator would still yield. It is not advanced. */
export function peekIterator(iterator: object): { items: unknown[]; hasKeys: boolean } {
  const [yields, ...entries] = native.peekIterator(iterator);
  const pairs = kindOf(iterator) === 'Set Iterator' ? entries.map(([key]) => [key, key]) : entries;
  return { items: yields === 2 ? pairs : pairs.map((pair) => pair[yields]), hasKeys: yields === 2 };
}

const typedArrayTag = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag);

/** Such as `Uint8Array`. */
export function typedArrayName(value: unknown): string | undefined {
  return typedArrayTag?.get?.call(value);
}

const BOXES = { Number, String, Boolean, Symbol, BigInt };

export function isBox(kind: Kind): kind is keyof typeof BOXES {
  return Object.hasOwn(BOXES, kind);
}

export function unbox(box: object, kind: keyof typeof BOXES): unknown {
  return (BOXES[kind].prototype.valueOf as () => unknown).call(box);
}

/** The own keys that are enumerable, symbols last. */
export function enumerableKeys(object: object): (string | symbol)[] {
  const keys: (string | symbol)[] = Object.keys(object);
  const symbols = Object.getOwnPropertySymbols(object);
  for (let i = 0; i < symbols.length; i++) {
    if (Object.prototype.propertyIsEnumerable.call(object, symbols[i])) keys.push(symbols[i]);
  }
  return keys;
}

/** The keys of a list that are not indexes. The engine must list every index first, so a huge typed array has none. */
export function namedKeys(list: object, onlyEnumerable: boolean): (string | symbol)[] {
  return typedArrayName(list) && Reflect.get(Uint8Array.prototype, 'byteLength', list) > 2 ** 16
    ? []
    : native.namedKeys(list, onlyEnumerable);
}

/** One of another realm counts too. */
export const isError = (value: unknown): value is Error => value instanceof Error || kindOf(value) === 'Error';
