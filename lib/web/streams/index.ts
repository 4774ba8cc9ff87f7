/** The Streams Standard, from web-streams-polyfill. This is the one file that knows that package's private fields. */
import * as polyfill from 'web-streams-polyfill';
import { inspectFields } from '../webidl';

/** @global node window worker */
export const ReadableStream = polyfill.ReadableStream;
/** @global node window worker */
export const ReadableStreamDefaultReader = polyfill.ReadableStreamDefaultReader;
/** @global node window worker */
export const ReadableStreamBYOBReader = polyfill.ReadableStreamBYOBReader;
/** @global node window worker */
export const ReadableStreamBYOBRequest = polyfill.ReadableStreamBYOBRequest;
/** @global node window worker */
export const ReadableByteStreamController = polyfill.ReadableByteStreamController;
/** @global node window worker */
export const ReadableStreamDefaultController = polyfill.ReadableStreamDefaultController;
/** @global node window worker */
export const TransformStream = polyfill.TransformStream;
/** @global node window worker */
export const TransformStreamDefaultController = polyfill.TransformStreamDefaultController;
/** @global node window worker */
export const WritableStream = polyfill.WritableStream;
/** @global node window worker */
export const WritableStreamDefaultWriter = polyfill.WritableStreamDefaultWriter;
/** @global node window worker */
export const WritableStreamDefaultController = polyfill.WritableStreamDefaultController;
/** @global node window worker */
export const ByteLengthQueuingStrategy = polyfill.ByteLengthQueuingStrategy;
/** @global node window worker */
export const CountQueuingStrategy = polyfill.CountQueuingStrategy;

export type ReadableStream<Chunk = unknown> = polyfill.ReadableStream<Chunk>;
export type WritableStream<Chunk = unknown> = polyfill.WritableStream<Chunk>;
export type TransformStream<Input = unknown, Output = unknown> = polyfill.TransformStream<Input, Output>;

type State = 'readable' | 'writable' | 'closed' | 'erroring' | 'errored';

interface Insides {
  [field: string]: unknown;
  _state: State;
  _readRequests?: unknown[];
  _readIntoRequests?: unknown[];
  _disturbed?: boolean;
  _storedError?: Error;
  _readableStreamController?: { error(reason: unknown): void };
  _writableStreamController?: { error(reason: unknown): void };
}

const closings = new WeakMap<object, Promise<void>>();

export const stateOf = (stream: object): State => (stream as Insides)._state;

/** Whether it has been read from or cancelled. */
export const isDisturbed = (stream: object): boolean => !!(stream as Insides)._disturbed;

export function errorStream(stream: object, reason: unknown): void {
  const insides = stream as Insides;
  (insides._readableStreamController ?? insides._writableStreamController)?.error(reason);
}

/** Calls back, in a microtask, once the stream is closed or errored. Unlike a reader or a writer, it takes no lock. */
export function whenClosed(stream: object, callback: (error?: Error) => void): void {
  const insides = stream as Insides;
  let closing = closings.get(stream);
  closing ??= new Promise((resolve) => {
    let state: State;
    const set = (next: State) => {
      state = next;
      if (state === 'closed' || state === 'errored') resolve();
    };
    set(insides._state);
    Object.defineProperty(stream, '_state', { get: () => state, set });
  });
  closings.set(stream, closing);
  closing.then(() => callback(insides._storedError));
}

/** Each class, with the fields that Node shows and where the package keeps them. */
const SHOWN: [{ name: string; prototype: object }, Record<string, (self: Insides) => unknown>, string[]?][] = [
  [
    ReadableStream,
    { state: stateOf, supportsBYOB: (self) => self._readableStreamController instanceof ReadableByteStreamController },
    ['locked'],
  ],
  [WritableStream, { state: stateOf }, ['locked']],
  [TransformStream, { backpressure: (self) => self._backpressure }, ['readable', 'writable']],
  [
    ReadableStreamDefaultReader,
    {
      stream: (self) => self._ownerReadableStream,
      readRequests: (self) => self._readRequests?.length,
      close: (self) => self.closed,
    },
  ],
  [
    ReadableStreamBYOBReader,
    {
      stream: (self) => self._ownerReadableStream,
      readIntoRequests: (self) => self._readIntoRequests?.length,
      close: (self) => self.closed,
    },
  ],
  [
    WritableStreamDefaultWriter,
    {
      stream: (self) => self._ownerWritableStream,
      close: (self) => self.closed,
      ready: (self) => self.ready,
      desiredSize: (self) => self._ownerWritableStream && self.desiredSize,
    },
  ],
  [WritableStreamDefaultController, { stream: (self) => self._controlledWritableStream }],
  [TransformStreamDefaultController, { stream: (self) => self._controlledTransformStream }],
  [ReadableStreamBYOBRequest, { controller: (self) => self._associatedReadableByteStreamController }, ['view']],
  [ReadableStreamDefaultController, {}],
  [ReadableByteStreamController, {}],
  [ByteLengthQueuingStrategy, {}, ['highWaterMark']],
  [CountQueuingStrategy, {}, ['highWaterMark']],
];
for (const [Interface, hidden, names = []] of SHOWN) inspectFields(Interface, names, hidden as never);

/** The package assigns its fields. The first assignment now makes one that `Object.keys` and JSON do not see. */
function hideFields({ prototype }: { prototype: object }, names: string): void {
  for (const name of names.split(/\s+/)) {
    function set(this: object, value: unknown) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true });
    }
    Object.defineProperty(prototype, name, { set, configurable: true });
  }
}
hideFields(ReadableStream, '_state _reader _storedError _disturbed _readableStreamController');
hideFields(
  WritableStream,
  `_state _storedError _writer _writableStreamController _writeRequests _inFlightWriteRequest _closeRequest
  _inFlightCloseRequest _pendingAbortRequest _backpressure`,
);
hideFields(
  TransformStream,
  `_writable _readable _backpressure _backpressureChangePromise _backpressureChangePromise_resolve
  _transformStreamController`,
);

// The package forgets how to transform once the stream is cancelled, and then fails on a write that was under way.
const ALGORITHM = Symbol('algorithm');
const drop = () => Promise.resolve();
Object.defineProperty(TransformStreamDefaultController.prototype, '_transformAlgorithm', {
  get() {
    return this[ALGORITHM] ?? drop;
  },
  set(algorithm) {
    this[ALGORITHM] = algorithm;
  },
});

// Node converts nothing to a number here.
if (!binding('loop').rules.followsWebIdl) {
  const { read: readConverting } = ReadableStreamBYOBReader.prototype;
  ReadableStreamBYOBReader.prototype.read = function read(this: never, view, options = undefined) {
    const min = options?.min ?? 1;
    if (Number.isInteger(min)) return readConverting.call(this, view, options) as never;
    const { invalidArgType, invalidArgValue }: typeof import('../../base/errors') = require('../../base/errors');
    return Promise.reject(
      typeof min === 'number'
        ? invalidArgValue('options.min', min, 'must be an integer')
        : invalidArgType('options.min', 'number', min),
    );
  };
}

// The package's iterators lack the language's base.
const asyncIterators = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));
Object.setPrototypeOf(Object.getPrototypeOf(new ReadableStream().values()), asyncIterators);

// Hosts take a string for an iterable, which the standard no longer does.
const { from: fromObject } = ReadableStream;
ReadableStream.from = function from(values: never) {
  return fromObject(typeof values === 'string' ? Object(values) : values);
};
