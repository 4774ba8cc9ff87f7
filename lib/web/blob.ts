import { bytesOf, isAnyArrayBuffer } from '../base/text/encodings';
import type { ReadableStream } from './streams';
import { defineInterface, inspectFields } from './webidl';

const loop = binding('loop');
const text = binding('text');
const errors = (): typeof import('../base/errors') => require('../base/errors');

interface BlobOptions {
  type?: string;
  endings?: string;
  lastModified?: number;
}

type Bytes = Uint8Array<ArrayBuffer>;

/** A Blob's own bytes, which nobody may change; `undefined` for anything else. */
export let blobBytes: (blob: unknown) => Bytes | undefined;

/** For each Blob that holds some of a file: whether the file is still as it was. */
const guards = new WeakMap<object, () => boolean>();

export const guardBlob = (blob: Blob, isIntact: () => boolean) => void guards.set(blob, isIntact);

export const isFileBacked = (blob: Blob) => guards.has(blob);

function inheritGuards(blob: Blob, sources: unknown[]): void {
  const inherited = sources.flatMap((source) => guards.get(source as Blob) ?? []);
  if (inherited.length > 0) guardBlob(blob, () => inherited.every((isIntact) => isIntact()));
}

function readFailure(blob: Blob): Error | undefined {
  if (guards.get(blob)?.() !== false) return undefined;
  const { DOMException }: typeof import('./dom-exception') = require('./dom-exception');
  return new DOMException('The blob could not be read', 'NotReadableError');
}

function toType(given: unknown = ''): string {
  const type = `${given}`;
  return /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
}

function toList(given: unknown): unknown[] {
  if (typeof given !== 'object' || given === null || !(Symbol.iterator in given)) {
    throw errors().invalidArgType('sources', 'a sequence', given);
  }
  return Array.from(given as Iterable<unknown>);
}

function toParts(sources: unknown[], endings: unknown = 'transparent'): Uint8Array[] {
  if (endings !== 'transparent' && endings !== 'native') throw errors().invalidArgValue('options.endings', endings);
  return sources.map((part) => {
    if (ArrayBuffer.isView(part) || isAnyArrayBuffer(part)) return bytesOf(part);
    return blobBytes(part) ?? text.encode(endings === 'native' ? `${part}`.replace(/\r\n?/g, '\n') : `${part}`);
  });
}

/** A browser reads a Blob in a task, and Node in microtasks. */
function deliver<Value>(blob: Blob, read: () => Value): Promise<Value> {
  const failure = readFailure(blob);
  if (failure) return Promise.reject(failure);
  if (!loop.rules.readsTakeATask) return Promise.resolve(read());
  return new Promise((resolve) => loop.queueLooseTask('system', 'blob', () => resolve(read())));
}

/** Web IDL's `[Clamp] long long`, which rounds a half to the even neighbour. */
function toIndex(given: unknown): number {
  const value = Number(given) || 0;
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** @global node window worker */
export class Blob {
  #bytes: Bytes;
  readonly #type: string;

  static {
    blobBytes = (blob) => (typeof blob === 'object' && blob !== null && #bytes in blob ? blob.#bytes : undefined);
  }

  constructor(sources: Iterable<unknown> = [], options: BlobOptions | null = null) {
    if (typeof options !== 'object' && typeof options !== 'function')
      throw errors().invalidArgType('options', 'object', options);
    const list = toList(sources);
    const parts = toParts(list, options?.endings);
    inheritGuards(this, list);
    this.#type = toType(options?.type);
    this.#bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
    let offset = 0;
    for (const part of parts) {
      if (part.length > 0) this.#bytes.set(part, offset);
      offset += part.length;
    }
  }

  get size(): number {
    return this.#bytes.length;
  }

  get type(): string {
    return this.#type;
  }

  slice(start: unknown = 0, end: unknown = this.size, type = ''): Blob {
    const part = new Blob([], { type });
    part.#bytes = this.#bytes.subarray(toIndex(start), toIndex(end));
    inheritGuards(part, [this]);
    return part;
  }

  arrayBuffer(): Promise<ArrayBuffer> {
    return deliver(this, () => this.#bytes.slice().buffer);
  }

  bytes(): Promise<Bytes> {
    return deliver(this, () => this.#bytes.slice());
  }

  text(): Promise<string> {
    return deliver(this, () => text.decode(this.#bytes).replace(/^\ufeff/, ''));
  }

  stream(): ReadableStream<Uint8Array> {
    const bytes = this.#bytes;
    return new (require<typeof import('./streams')>('./streams').ReadableStream)({
      type: 'bytes',
      start: (controller) => {
        const failure = readFailure(this);
        if (failure) return controller.error(failure);
        if (bytes.length > 0) controller.enqueue(bytes.slice());
        controller.close();
      },
    });
  }

  textStream(): ReadableStream<string> {
    const { TextDecoderStream }: typeof import('./streams/text-streams') = require('./streams/text-streams');
    return this.stream().pipeThrough(new TextDecoderStream());
  }
}
defineInterface(Blob);
inspectFields(Blob, ['size', 'type']);

/** @global node window worker */
export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(sources: Iterable<unknown>, name: string, options: BlobOptions | null = null) {
    if (arguments.length < 2) throw errors().missingArgs('fileBits', 'fileName');
    super(sources, options);
    const modified = options?.lastModified;
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = modified === undefined ? Date.now() : Math.trunc(+modified) || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}
defineInterface(File);
inspectFields(File, ['size', 'type', 'name', 'lastModified']);
