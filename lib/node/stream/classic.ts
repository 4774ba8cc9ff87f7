/** All that Node 10 does otherwise in what is built on the machine. src/api/streams/stream_rules.c has the machine's part. */
import type { StreamRules } from './rules';
import type { Transform } from './transform';
import type { Chunk, Done, Failure, Sink, Source, StreamLike } from './types';

const { nextTick } = binding('loop');
const finishing = (): typeof import('./finished') => require('./finished');

const kWaiting = Symbol('kWaiting');
const kWanted = Symbol('kWanted');

type ClassicTransform = Transform & { [kWaiting]?: () => void; [kWanted]?: boolean };

function transformIfWanted(stream: ClassicTransform, isWanted?: boolean): void {
  const input = stream._readableState;
  if (isWanted || input.needReadable || input.length < input.highWaterMark) stream._read(input.highWaterMark);
}

/** A chunk waits untransformed until the readable side has room, and flushing follows `prefinish`. */
const transformMembers = {
  _final: undefined,

  _write(this: ClassicTransform, chunk: Chunk, encoding: string, done: Done): void {
    this[kWaiting] = () => {
      this._transform(chunk, encoding, (error, output) => {
        if (output !== undefined && output !== null) {
          this[kWanted] = false;
          this.push(output);
        }
        done(error);
        this._readableState.reading = false;
        transformIfWanted(this);
      });
    };
    transformIfWanted(this, this[kWanted]);
  },

  _read(this: ClassicTransform): void {
    const waiting = this[kWaiting];
    this[kWaiting] = undefined;
    if (waiting) waiting();
    else this[kWanted] = true;
  },
};

/** For Node streams alone. It calls back as soon as the last one is done, and destroys the others with no error. */
function pipeline(streams: StreamLike[], callback: Done): StreamLike {
  const { isClientRequest }: typeof import('./status') = require('./status');
  const open = new Set(streams);
  let firstError: Failure;
  for (const [index, stream] of streams.entries()) {
    const isLast = index === streams.length - 1;
    stream.on('close', () => open.delete(stream));
    finishing().finished(stream, { readable: !isLast, writable: index > 0 }, (error) => {
      firstError ||= error;
      if (!error) open.delete(stream);
      if (!error && !isLast) return;
      for (const each of open) if (open.delete(each)) isClientRequest(each) ? each.abort() : each.destroy?.();
      if (isLast) callback(firstError);
    });
  }
  return streams.reduce((source, sink) => source.pipe?.(sink as Sink) as StreamLike);
}

type Result = IteratorResult<Chunk>;

const theEnd = (): Result => ({ value: undefined, done: true });

/** It reads a tick after `readable`, and takes a close for the end. */
class ClassicIterator {
  readonly #waiters: PromiseWithResolvers<Result>[] = [];
  /** `undefined` while the stream lasts; then its error, or `null`. */
  #outcome: Failure;

  constructor(readonly stream: Source) {
    if (stream._readableState?.endEmitted) this.#outcome = null;
    finishing().finished(stream, (error) => {
      this.#outcome = error && error.code !== 'ERR_STREAM_PREMATURE_CLOSE' ? error : null;
      this.#conclude();
    });
    stream.on('readable', () => nextTick(() => this.#serve()));
  }

  #serve(): void {
    while (this.#waiters.length > 0) {
      const value = this.stream.read();
      if (value === null) return;
      this.#waiters.shift()?.resolve({ value, done: false });
    }
  }

  #conclude(): void {
    for (const { resolve, reject } of this.#waiters.splice(0)) {
      if (this.#outcome) reject(this.#outcome);
      else resolve(theEnd());
    }
  }

  next(): Promise<Result> {
    const waiter = Promise.withResolvers<Result>();
    const isFirst = this.#waiters.push(waiter) === 1;
    if (this.#outcome !== undefined) {
      this.#conclude();
    } else if (this.stream.destroyed) {
      nextTick(() => this.#conclude());
    } else if (isFirst) {
      // It tries twice before it waits.
      this.#serve();
      this.#serve();
    }
    return waiter.promise;
  }

  return(): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.stream.destroy?.(null, (error: Failure) => (error ? reject(error) : resolve(theEnd())));
    });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

export const rules: StreamRules = {
  byteMark: 16 * 1024,
  autoDestroy: false,
  waitsForFullPipe: false,
  restartPipes(source) {
    source._readableState.flowing = true;
    binding('streams').flow.call(source);
  },
  stopPipes: (source) => (source._readableState.flowing = false),
  flushFailed: (transform, error) => transform.emit('error', error),
  transform: { members: transformMembers, start: (transform) => (transform._readableState.needReadable = true) },
  pipeline,
  iterate: (source) => new ClassicIterator(source),
  filesOpenAtOnce: true,
  errorsWait: false,
  socketsFailWrites: false,
  messagesClose: false,
  abortsDestroy: false,
  messagesAnswerEnd: false,
  skipsUnreadBodies: false,
  upgradesAfterBody: false,
  guardsSocketEncoding: false,
  globalAgentKeepsAlive: false,
};
