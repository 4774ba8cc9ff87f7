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

function toType(given: unknown = ''): string {
  const type = `${given}`;
  return /^[ -~]*$/.test(type) ? type.toLowerCase() : '';
}

function toParts(given: unknown, endings: unknown = 'transparent'): Uint8Array[] {
  if (typeof given !== 'object' || given === null || !(Symbol.iterator in given)) {
    throw errors().invalidArgType('sources', 'a sequence', given);
  }
  if (endings !== 'transparent' && endings !== 'native') throw errors().invalidArgValue('options.endings', endings);
  return Array.from(given as Iterable<unknown>, (part) => {
    if (ArrayBuffer.isView(part) || isAnyArrayBuffer(part)) return bytesOf(part);
    return blobBytes(part) ?? text.encode(endings === 'native' ? `${part}`.replace(/\r\n?/g, '\n') : `${part}`);
  });
}

/** A browser reads a Blob in a task, and Node in microtasks. */
function deliver<Value>(read: () => Value): Promise<Value> {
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
    const parts = toParts(sources, options?.endings);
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
    return part;
  }

  arrayBuffer(): Promise<ArrayBuffer> {
    return deliver(() => this.#bytes.slice().buffer);
  }

  bytes(): Promise<Bytes> {
    return deliver(() => this.#bytes.slice());
  }

  text(): Promise<string> {
    return deliver(() => text.decode(this.#bytes).replace(/^\ufeff/, ''));
  }

  stream(): ReadableStream<Uint8Array> {
    const bytes = this.#bytes;
    return new (require<typeof import('./streams')>('./streams').ReadableStream)({
      type: 'bytes',
      start(controller) {
        if (bytes.length > 0) controller.enqueue(bytes.slice());
        controller.close();
      },
    });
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
    this.#lastModified = modified === undefined ? Date.now() : Math.trunc(Number(modified)) || 0;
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
