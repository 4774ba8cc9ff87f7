/** The library's side of structured clone, which src/engine/clone calls: its own classes, and the errors. */

const { followsWebIdl } = binding('loop').rules;

const blobs = (): typeof import('../blob') => require('../blob');
const streams = (): typeof import('./streams') => require('./streams');
const cryptoKeys = (): typeof import('../crypto/crypto-key') => require('../crypto/crypto-key');
const nodeKeys = () => binding('loop').node.builtin('crypto') as { KeyObject: new (...args: unknown[]) => object };
const wasm = (): typeof import('../wasm') => require('../wasm');
const signals = (): typeof import('./signals') => require('./signals');
const exceptions = (): typeof import('../dom-exception') => require('../dom-exception');

function bytesOf(blob: InstanceType<ReturnType<typeof blobs>['Blob']>): Uint8Array {
  if (!blobs().isFileBacked(blob)) return new Uint8Array(blobs().blobBytes(blob) as Uint8Array);
  throw require<typeof import('../../base/errors')>('../../base/errors').invalidState(
    'File-backed Blobs are not cloneable',
    TypeError,
  );
}

/** How a class takes part. Its state can be any value that can be cloned. */
interface Serializable<Instance, State> {
  type(): abstract new (...args: never[]) => Instance;
  save(object: Instance): State;
  restore(state: State): Instance;
}

const serializable = <Instance, State>(steps: Serializable<Instance, State>) =>
  steps as unknown as Serializable<object, unknown>;

const streamOfType = (name: 'ReadableStream' | 'WritableStream' | 'TransformStream') =>
  serializable({
    type: (): (abstract new () => object) => require<typeof import('../streams')>('../streams')[name],
    save: (stream) => streams().describe(stream),
    restore: (description) => streams().rebuild(description),
  });

/** By Symbol.toStringTag. */
const SERIALIZABLE = new Map(
  Object.entries({
    Blob: serializable({
      type: () => blobs().Blob,
      save: (blob) => ({ bytes: bytesOf(blob), type: blob.type }),
      restore: ({ bytes, type }) => new (blobs().Blob)([bytes], { type }),
    }),
    File: serializable({
      type: () => blobs().File,
      save: (file) => {
        const { name, type, lastModified } = file;
        return { bytes: bytesOf(file), name, type, lastModified };
      },
      restore: (state) => new (blobs().File)([state.bytes], state.name, state),
    }),
    CryptoKey: serializable({
      type: () => cryptoKeys().CryptoKey,
      save: (key) => cryptoKeys().factsOf(key) as import('../crypto/crypto-key').KeyFacts,
      restore: (facts) => cryptoKeys().makeKey(facts),
    }),
    'WebAssembly.Module': serializable({
      type: () => wasm().Module,
      save: (module) => wasm().bytesOfModule(module),
      restore: (bytes) => new (wasm().Module)(bytes),
    }),
    ReadableStream: streamOfType('ReadableStream'),
    WritableStream: streamOfType('WritableStream'),
    TransformStream: streamOfType('TransformStream'),
    KeyObject: serializable({
      type: () => (followsWebIdl ? class {} : nodeKeys().KeyObject),
      save: (key) => require<typeof import('../crypto/key-bytes')>('../crypto/key-bytes').keyBytes(key, 'key'),
      restore: (bytes) => new (nodeKeys().KeyObject)('secret', bytes),
    }),
    DOMException: serializable({
      type: () => exceptions().DOMException,
      save: ({ message, name, stack }) => ({ message, name, stack }),
      restore: ({ message, name, stack }) => Object.assign(new (exceptions().DOMException)(message, name), { stack }),
    }),
  }),
);

/** Node takes most of its classes for ordinary objects, but not these. A browser refuses all of its interfaces. */
const REFUSED_BY_NODE = /^(?:URL(?:SearchParams)?|Headers|Request|Response|FormData)$/;

function isPlatformObject(object: object, tag: string): boolean {
  if (object === globalThis) return true;
  // The prototype of a subclass is an ordinary object.
  if (Object.hasOwn(object, 'constructor')) return false;
  // A program's own global class is made by a declaration or an assignment, and so is enumerable or no property.
  const property = Object.getOwnPropertyDescriptor(globalThis, tag);
  const Interface: unknown = property && !property.enumerable && Reflect.get(globalThis, tag);
  return typeof Interface === 'function' && object instanceof Interface;
}

/** For an object with a Symbol.toStringTag: what `rebuild` needs, true for an ordinary object, or undefined. */
export function describe(object: { [Symbol.toStringTag]: unknown }): [string, unknown] | true | undefined {
  const tag = object[Symbol.toStringTag];
  if (typeof tag !== 'string') return undefined;
  const signal =
    tag === 'AbortSignal' && binding('library').isLoaded('web/messaging/signals') && signals().describe(object);
  if (signal) return [tag, signal];
  const steps = SERIALIZABLE.get(tag);
  if (tag === 'DOMException' && !Error.isError(object)) return true;
  if (steps && object instanceof steps.type()) return [tag, steps.save(object)];
  if (followsWebIdl)
    return isPlatformObject(object, tag) && !(object instanceof Error) ? refuseValue(object) : undefined;
  if (REFUSED_BY_NODE.test(tag) && isPlatformObject(object, tag)) refuse('Cannot clone object of unsupported type.');
  const { Event, isEventTarget }: typeof import('../events') = require('../events');
  return isEventTarget(object) || object instanceof Event ? true : undefined;
}

/** Refuses all but `process.env`, which is no proxy on Node. It runs no trap. */
export function checkProxy(proxy: object): void {
  const hasEnv = binding('library').isLoaded('node/process/env');
  if (hasEnv && proxy === binding('loop').node.process().env) return;
  refuse('#<Object> could not be cloned.');
}

export function rebuild([tag, state]: [string, unknown]): object {
  if (tag === 'AbortSignal') return signals().rebuild(state as never);
  return (SERIALIZABLE.get(tag) as Serializable<object, unknown>).restore(state);
}

const ERRORS = { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

export const errorPrototype = (name: keyof typeof ERRORS): object => ERRORS[name].prototype;

export function refuse(message: string): never {
  throw new (exceptions().DOMException)(message, 'DataCloneError');
}

export function refuseValue(value: unknown): never {
  let name = typeof value === 'symbol' ? value.toString() : '';
  if (typeof value === 'function') name = Function.prototype.toString.call(value);
  name ||= `#<${Object.prototype.toString.call(value).slice('[object '.length, -1)}>`;
  refuse(`${name} could not be cloned.`);
}
