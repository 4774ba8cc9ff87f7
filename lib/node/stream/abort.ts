import { validateAbortSignal, validateObject } from '../../base/validate';
import { errors } from './base';
import { isNodeStream, isWebStream } from './status';
import type { Signal } from './types';

/** Returns the function that stops listening. */
export function onAbort(signal: Signal, listener: () => void): () => void {
  const { addAbortListener }: typeof import('../events/helpers') = require('../events/helpers');
  const subscription = addAbortListener(signal as never, listener);
  return () => subscription[Symbol.dispose]();
}

export function newController(): { signal: Signal; abort(reason?: unknown): void } {
  const { AbortController }: typeof import('../../web/abort') = require('../../web/abort');
  return new AbortController();
}

/** Checks options whose only common member is `signal`, and returns that. */
export function signalOf(options: { signal?: Signal } | null | undefined): Signal | undefined {
  if (options === undefined || options === null) return undefined;
  validateObject(options, 'options');
  const signal = options.signal ?? undefined;
  validateAbortSignal(signal, 'options.signal');
  return signal;
}

export function checkStream(stream: unknown): void {
  if (isNodeStream(stream) || isWebStream(stream)) return;
  throw errors().invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
}

export function addAbortSignal<Kind extends object>(signal: Signal, stream: Kind): Kind {
  validateAbortSignal(signal ?? null, 'signal');
  checkStream(stream);
  const abort = () => {
    if (isNodeStream(stream)) stream.destroy?.(errors().aborted(signal));
    else require<typeof import('../../web/streams')>('../../web/streams').errorStream(stream, errors().aborted(signal));
  };
  if (signal.aborted) abort();
  else require<typeof import('./finished')>('./finished').finished(stream, onAbort(signal, abort));
  return stream;
}
