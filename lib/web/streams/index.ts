/** The Streams Standard, from web-streams-polyfill. This is the one file that knows that package's private fields. */
import * as polyfill from 'web-streams-polyfill';
import { INSPECT, inspectFields } from '../webidl';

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
  _state: State;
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

for (const Stream of [ReadableStream, WritableStream]) {
  function show(this: Insides & { locked: boolean }): string {
    return `${Stream.name} { locked: ${this.locked}, state: '${this._state}' }`;
  }
  Object.defineProperty(Stream.prototype, INSPECT, { value: show, writable: true, configurable: true });
}
inspectFields(TransformStream, ['readable', 'writable']);
