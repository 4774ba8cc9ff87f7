/**
 * Transfers web streams. Each is piped into a channel, whose other port travels in its place.
 * https://streams.spec.whatwg.org/#transferrable-streams
 */
import { carriers } from '../messaging';
import { ReadableStream, TransformStream, WritableStream } from '../streams';
import { refuse } from './clone';

const ports = binding('ports');
const { isWorker } = binding('loop');

type Stream = ReadableStream | WritableStream;
type Signal = [kind: 'chunk' | 'error' | 'close' | 'pull', value?: unknown];
export type Description = { readable?: NativePort; writable?: NativePort };

/** The channels of the streams in a transfer list that is being cloned. The second port travels. */
const channels = new WeakMap<Stream, [NativePort, NativePort]>();

const send = (port: NativePort, ...signal: Signal) => ports.postMessage.call(port, signal);

function finish(port: NativePort, ...signal: Signal): void {
  try {
    send(port, ...signal);
  } catch (error) {
    send(port, 'error', error);
  }
  ports.close.call(port);
}

function listen(port: NativePort, hear: (...signal: Signal) => void): void {
  const lost = (): Signal => ['error', new TypeError('The other end of the transferred stream has gone')];
  ports.forward(port, (signal: Signal, isEnd?: true) => hear(...(isEnd ? lost() : signal)));
  ports.start.call(port);
}

/** `isAwaited` is false for the end that feeds a stream which was given away, and which nobody here waits for. */
function readableFrom(port: NativePort, isAwaited = true): ReadableStream {
  const source = {
    start(controller: { enqueue(chunk: unknown): void; close(): void; error(reason: unknown): void }) {
      listen(port, (kind, value) => {
        ports.unref.call(port);
        if (kind === 'chunk') return controller.enqueue(value);
        ports.close.call(port);
        return kind === 'close' ? controller.close() : controller.error(value);
      });
    },
    pull() {
      if (isAwaited) ports.ref.call(port);
      send(port, 'pull');
    },
    cancel: (reason: unknown) => finish(port, 'error', reason),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

function writableInto(port: NativePort): WritableStream {
  let demand = Promise.withResolvers<void>();
  return new WritableStream({
    start(controller) {
      listen(port, (kind, value) => {
        if (kind === 'error') controller.error(value);
        demand.resolve();
      });
    },
    async write(chunk) {
      // A worker that ended here would lose the rest of the stream.
      if (isWorker) ports.ref.call(port);
      await demand.promise;
      ports.unref.call(port);
      demand = Promise.withResolvers();
      try {
        send(port, 'chunk', chunk);
      } catch (error) {
        finish(port, 'error', error);
        throw error;
      }
    },
    close: () => finish(port, 'close'),
    abort: (reason) => finish(port, 'error', reason),
  });
}

function streamsOf(value: unknown): Stream[] {
  if (value instanceof TransformStream) return [value.readable, value.writable];
  return value instanceof ReadableStream || value instanceof WritableStream ? [value] : [];
}

/** Puts ports in the place of the list's streams. Call the result once the clone has succeeded or failed. */
export function substitute(list: unknown[]): (() => void) | undefined {
  const streams = list.flatMap(streamsOf);
  if (streams.length === 0) return undefined;
  if (streams.some((stream) => stream.locked) || new Set(streams).size < streams.length) {
    refuse('A stream that is locked, or listed twice, cannot be transferred.');
  }
  const pairs = streams.map(() => ports.newPair());
  for (const [i, stream] of streams.entries()) channels.set(stream, pairs[i]);
  list.splice(
    0,
    list.length,
    ...list.filter((entry) => streamsOf(entry).length === 0),
    ...pairs.map((pair) => pair[1]),
  );

  return () => {
    for (const [i, stream] of streams.entries()) {
      const [near, far] = pairs[i];
      channels.delete(stream);
      if (ports.isOpen.call(far)) ports.close.call(near);
      else if (stream instanceof ReadableStream) stream.pipeTo(writableInto(near)).catch(() => {});
      else
        readableFrom(near, isWorker)
          .pipeTo(stream)
          .catch(() => {});
    }
  };
}

export function describe(value: object): Description {
  const description: Description = {};
  for (const stream of streamsOf(value)) {
    const channel = channels.get(stream);
    if (!channel) refuse('Object that needs transfer was found in message but not listed in transferList');
    description[stream instanceof ReadableStream ? 'readable' : 'writable'] = channel[1];
  }
  return description;
}

export function rebuild({ readable, writable }: Description): object {
  for (const port of [readable, writable]) if (port) carriers.add(port);
  if (!readable || !writable) return readable ? readableFrom(readable) : writableInto(writable as NativePort);
  const ends = { readable: { value: readableFrom(readable) }, writable: { value: writableInto(writable) } };
  return Object.create(TransformStream.prototype, ends);
}
