/** What kind of stream a value is and what state it is in, for streams that rondo may not have made. */
import { errors } from './base';
import type { Failure, MessageLike, Sink, Source, StreamLike, Values, WebPair, WebSink, WebSource } from './types';

const { nextTick } = binding('loop');
const webStreams = (): typeof import('../../web/streams') => require('../../web/streams');

/** Marks a stream that has no `destroyed` of its own. Copies of the module from npm read it too. */
const kDestroyed = Symbol.for('nodejs.stream.destroyed');

/** Any value at all, as it is probed. */
type Probed = (MessageLike & Record<PropertyKey, unknown>) | null | undefined;

const has = (value: unknown, method: PropertyKey) => typeof (value as Probed)?.[method] === 'function';

export function isNodeStream(value: unknown): value is StreamLike {
  if ((value as Probed)?._readableState || (value as Probed)?._writableState) return true;
  return has(value, 'on') && (has(value, 'write') || has(value, 'pipe'));
}

/** Writable has a `pipe` as well, and a duplex may lack a side. */
export function hasReadableSide(given: unknown): given is Source {
  const value = given as Probed;
  if (typeof value?.pipe !== 'function' || typeof value.on !== 'function') return false;
  return !value._writableState || (!!value._readableState && value._readableState.readable !== false);
}

export function hasWritableSide(given: unknown): given is Sink {
  const value = given as Probed;
  if (typeof value?.write !== 'function' || typeof value.on !== 'function') return false;
  return !value._readableState || value._writableState?.writable !== false;
}

export const isDuplex = (value: unknown) =>
  has(value, 'pipe') && has(value, 'write') && has(value, 'on') && !!(value as Probed)?._readableState;
export const isClientRequest = (value?: MessageLike): value is MessageLike & { abort(): void } =>
  !!value?.setHeader && has(value, 'abort');

export const isWebReadable = (value: unknown): value is WebSource =>
  has(value, 'getReader') && has(value, 'pipeThrough') && has(value, 'cancel') && !isNodeStream(value);
export const isWebWritable = (value: unknown): value is WebSink =>
  has(value, 'getWriter') && has(value, 'abort') && !isNodeStream(value);
export const isWebPair = (value: unknown): value is WebPair =>
  typeof (value as Probed)?.readable === 'object' &&
  typeof (value as Probed)?.writable === 'object' &&
  !isNodeStream(value);
export const isWebStream = (value: unknown) => isWebReadable(value) || isWebWritable(value) || isWebPair(value);

export const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> => has(value, Symbol.asyncIterator);
export const isIterable = (value: unknown): value is Values => isAsyncIterable(value) || has(value, Symbol.iterator);
export const isThenable = (value: unknown): value is PromiseLike<unknown> => has(value, 'then');

const webState = (value: unknown) =>
  isWebReadable(value) || isWebWritable(value) ? webStreams().stateOf(value) : undefined;

/** These three give `null` for what is no stream. */
export function isDestroyed(stream: unknown): boolean | null {
  if (!isNodeStream(stream)) return null;
  return !!(
    stream.destroyed ||
    Reflect.get(stream, kDestroyed) ||
    (stream._writableState || stream._readableState)?.destroyed
  );
}

export function isReadable(given: unknown): boolean | null {
  if (isWebReadable(given)) return webState(given) === 'readable';
  const stream = given as Probed;
  if (typeof stream?.readable !== 'boolean') return null;
  return stream.readable && !isDestroyed(stream) && hasReadableSide(stream) && !hasEmittedEnd(stream);
}

export function isWritable(given: unknown): boolean | null {
  if (isWebWritable(given)) return webState(given) === 'writable';
  const stream = given as Probed;
  if (typeof stream?.writable !== 'boolean') return null;
  const state = stream._writableState;
  const hasEnded = stream.writableEnded === true || (state?.ended === true && !state.errored);
  return stream.writable && !isDestroyed(stream) && hasWritableSide(stream) && !hasEnded;
}

export function isErrored(given: unknown): boolean {
  if (webState(given) === 'errored') return true;
  const stream = given as Probed;
  const state = stream?._readableState ?? stream?._writableState;
  return !!(stream?.readableErrored ?? stream?.writableErrored ?? state?.errorEmitted ?? state?.errored);
}

export function isDisturbed(stream: Probed): boolean {
  return isWebReadable(stream)
    ? webStreams().isDisturbed(stream)
    : !!(stream?.readableDidRead || stream?.readableAborted);
}

export function hasEmittedEnd(stream: StreamLike): boolean {
  const state = stream._readableState;
  return !!state?.endEmitted && !state.errored && hasReadableSide(stream);
}

/** All has been read, though `end` may be yet to come. */
export function isReadOut(stream: StreamLike): boolean {
  const state = stream._readableState;
  const isEmpty = !!state && (!!state.endEmitted || (state.ended === true && state.length === 0));
  return isEmpty && !state.errored && hasReadableSide(stream);
}

/** All has been written, though `finish` may be yet to come. */
export function isWrittenOut(stream: StreamLike): boolean {
  const state = stream._writableState;
  const isEmpty = !!state && (!!state.finished || (state.ended === true && state.length === 0)) && !state.errored;
  return (isEmpty || stream.writableFinished === true) && hasWritableSide(stream);
}

/** Destroys a stream of any kind. One that had more to do gets an AbortError, if no other is given. */
export function destroyStream(stream: MessageLike | undefined, error?: Failure): void {
  if (!stream || isDestroyed(stream)) return;
  if (!error && (!isNodeStream(stream) || isReadable(stream) || isWritable(stream))) error = errors().aborted();
  const isServerRequest = typeof stream._consuming === 'boolean' && typeof stream._dumped === 'boolean' && !stream.req;
  const request = [stream, stream.req].find(isClientRequest);
  // The response still needs the connection.
  if (isServerRequest) stream.socket = null;
  if (request) request.abort();
  else if (typeof stream.destroy === 'function') stream.destroy(error);
  else if (typeof stream.close === 'function') stream.close();
  else nextTick(pretendDestroyed, stream, error);
  if (!stream.destroyed) Reflect.set(stream, kDestroyed, true);
}

function pretendDestroyed(stream: StreamLike, error: Failure): void {
  stream.emit(error ? 'error' : 'close', ...(error ? [error] : []));
  if (error) nextTick(pretendDestroyed, stream, null);
}
