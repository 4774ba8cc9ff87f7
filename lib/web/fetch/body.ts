/** https://fetch.spec.whatwg.org/#body-mixin */
import type { ReadableStream } from '../streams';
import { concat, Download, later } from './download';
import type { Bytes } from './types';

const text = binding('text');
const { isLoaded } = binding('library');
const { scope } = binding('loop');

const streams = (): typeof import('../streams') => require('../streams');
const blobs = (): typeof import('../blob') => require('../blob');
const multipart = (): typeof import('./multipart') => require('./multipart');

type Content = Bytes | Download | ReadableStream;

const isStream = (content: Content): content is ReadableStream =>
  !ArrayBuffer.isView(content) && !(content instanceof Download);

function streamOfIterable(source: AsyncIterable<Bytes | string>): ReadableStream {
  const iterator = source[Symbol.asyncIterator]();
  return new (streams().ReadableStream)({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(typeof value === 'string' ? text.encode(value) : new Uint8Array(value));
    },
    cancel: async (reason) => void (await iterator.return?.(reason)),
  });
}

/** The bytes or the stream of something given as a body, and the type that it implies. No class is loaded to find out. */
export function extract(given: unknown): [content: Bytes | ReadableStream, type?: string] {
  if (typeof given !== 'object' || given === null) return [text.encode(`${given}`), 'text/plain;charset=UTF-8'];
  if (ArrayBuffer.isView(given)) return [new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice()];
  if (given instanceof ArrayBuffer) return [new Uint8Array(given.slice(0))];
  const tag = (given as Record<symbol, unknown>)[Symbol.toStringTag];
  if (tag === 'URLSearchParams') return [text.encode(`${given}`), 'application/x-www-form-urlencoded;charset=UTF-8'];
  if (tag === 'FormData') return multipart().encodeForm(given as never);
  const bytes = isLoaded('web/blob') && blobs().blobBytes(given);
  if (bytes) return [bytes.slice(), (given as { type: string }).type || undefined];
  if (isLoaded('web/streams') && given instanceof streams().ReadableStream) {
    if (given.locked || streams().isDisturbed(given))
      throw new TypeError('Response body object should not be disturbed or locked');
    return [given];
  }
  if (scope === 'node' && Symbol.asyncIterator in given) return [streamOfIterable(given as AsyncIterable<Bytes>)];
  return extract(`${given}`);
}

function streamOf(content: Bytes | Download): ReadableStream {
  const { ReadableStream } = streams();
  type Controller = {
    enqueue(bytes: Bytes): void;
    close(): void;
    error(error: unknown): void;
    byobRequest: { respond(count: number): void } | null;
  };
  const close = (controller: Controller) => {
    controller.close();
    controller.byobRequest?.respond(0);
  };
  let isStarted = false;
  const pull = (controller: Controller) => {
    if (!(content instanceof Download)) {
      if (content.length > 0) controller.enqueue(new Uint8Array(content));
      return close(controller);
    }
    if (isStarted) return content.resume();
    isStarted = true;
    const data = (bytes: Bytes) => {
      // A byte stream takes over the buffer, which others may share.
      controller.enqueue(new Uint8Array(bytes));
      return false;
    };
    content.read({ data, end: () => close(controller), fail: (error) => controller.error(error) });
  };
  return new ReadableStream({
    type: 'bytes',
    pull,
    cancel: (reason) => (content instanceof Download ? content.cancel(reason) : undefined),
  });
}

function readStream(stream: ReadableStream, done: (bytes: Bytes) => void, fail: (error: unknown) => void): void {
  const reader = stream.getReader();
  const chunks: Bytes[] = [];
  const step = ({ done: isDone, value }: { done: boolean; value?: unknown }) => {
    if (isDone) return done(concat(chunks));
    if (!(value instanceof Uint8Array)) return fail(new TypeError('Received non-Uint8Array chunk'));
    chunks.push(value as Bytes);
    reader.read().then(step, fail);
  };
  reader.read().then(step, fail);
}

export class Body {
  #content: Content;
  #isUsed = false;

  constructor(content: Content) {
    this.#content = content;
  }

  get isUsed(): boolean {
    return this.#isUsed || (isStream(this.#content) && streams().isDisturbed(this.#content));
  }

  get isUnusable(): boolean {
    return this.isUsed || (isStream(this.#content) && this.#content.locked);
  }

  get stream(): ReadableStream {
    if (isStream(this.#content)) return this.#content;
    const stream = (this.#content = streamOf(this.#isUsed ? new Uint8Array(0) : this.#content));
    if (this.#isUsed) stream.getReader();
    return stream;
  }

  /** Uses it up, for a request to send or to take over. */
  take(): Bytes | ReadableStream {
    const content = this.#content instanceof Download ? this.stream : this.#content;
    this.#isUsed = true;
    return content;
  }

  clone(): Body {
    if (this.isUnusable) throw new TypeError('Body has already been consumed.');
    const content = this.#content;
    if (!isStream(content)) return new Body(content instanceof Download ? content.clone() : content);
    const [kept, copy] = content.tee();
    this.#content = kept;
    return new Body(copy);
  }

  read(done: (bytes: Bytes) => void, fail: (error: unknown) => void): void {
    if (this.isUnusable) return void fail(new TypeError('Body is unusable: Body has already been read'));
    const content = this.#content;
    this.#isUsed = true;
    if (isStream(content)) readStream(content, done, fail);
    else if (content instanceof Download) content.readAll(done, fail);
    else later(() => done(content));
  }
}

/** UTF-8, less any byte order mark. */
export function decodeText(bytes: Bytes): string {
  const all = text.decode(bytes);
  return all.charCodeAt(0) === 0xfeff ? all.slice(1) : all;
}

export const kBody = Symbol('body');

/** What Request and Response share. Web IDL gives them no common parent, so its members are copied to each. */
export class BodyMixin {
  declare [kBody]: Body | null;
  declare headers: { get(name: string): string | null };

  get body(): ReadableStream | null {
    return this[kBody]?.stream ?? null;
  }

  get bodyUsed(): boolean {
    return this[kBody]?.isUsed ?? false;
  }

  text(): Promise<string> {
    return consume(this, decodeText);
  }

  json(): Promise<unknown> {
    return consume(this, (bytes) => JSON.parse(decodeText(bytes)));
  }

  bytes(): Promise<Bytes> {
    return consume(this, (bytes) => new Uint8Array(bytes));
  }

  arrayBuffer(): Promise<ArrayBuffer> {
    return consume(this, (bytes) => new Uint8Array(bytes).buffer);
  }

  blob(): Promise<object> {
    return consume(this, (bytes) => new (blobs().Blob)([bytes], { type: typeOf(this).replace(/\s*;\s*/g, ';') }));
  }

  formData(): Promise<object> {
    return consume(this, (bytes) => multipart().decodeForm(bytes, typeOf(this)));
  }
}

const typeOf = (owner: BodyMixin) => owner.headers.get('content-type') ?? '';

function consume<Result>(owner: BodyMixin, convert: (bytes: Bytes) => Result): Promise<Result> {
  return new Promise((resolve, reject) => {
    const done = (bytes: Bytes) => {
      try {
        resolve(convert(bytes));
      } catch (error) {
        reject(error);
      }
    };
    const body = owner[kBody];
    if (body === null) done(new Uint8Array(0));
    else body.read(done, reject);
  });
}

export function includeBody(prototype: object): void {
  const { constructor: _, ...members } = Object.getOwnPropertyDescriptors(BodyMixin.prototype);
  Object.defineProperties(prototype, members);
}
