import { TextDecoder, TextEncoder } from '../encoding';
import { type ReadableStream, TransformStream, type WritableStream } from '../streams';
import { defineInterface, inspectFields } from '../webidl';

/** A stream that runs each chunk, and then `undefined` for the end, through a function. Empty results are dropped. */
function converter<Input, Output extends { length: number }>(
  convert: (chunk?: Input) => Output,
  check: (chunk: unknown) => Input,
) {
  const emit = (output: Output, controller: { enqueue(output: Output): void }) => {
    if (output.length > 0) controller.enqueue(output);
  };
  return new TransformStream<unknown, Output>({
    transform: (chunk, controller) => emit(convert(check(chunk)), controller),
    flush: (controller) => emit(convert(), controller),
  });
}

/** @global node window worker */
export class TextEncoderStream {
  readonly #pair: TransformStream<unknown, Uint8Array>;

  constructor() {
    const encoder = new TextEncoder();
    // A high surrogate at the end of a chunk waits for its other half.
    let held = '';
    const encode = (chunk?: string) => {
      const text = held + (chunk ?? '');
      held = chunk !== undefined && (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : '';
      return encoder.encode(held ? text.slice(0, -1) : text);
    };
    this.#pair = converter(encode, (chunk) => `${chunk}`);
  }

  get encoding(): string {
    return 'utf-8';
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}
defineInterface(TextEncoderStream);
inspectFields(TextEncoderStream, ['encoding', 'readable', 'writable']);

function checkBytes(chunk: unknown): ArrayBufferView {
  if (chunk === undefined) throw new TypeError('A chunk must be an ArrayBuffer or a view of one');
  return chunk as ArrayBufferView;
}

/** @global node window worker */
export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #pair: TransformStream<unknown, string>;

  constructor(label = 'utf-8', options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    const decoder = (this.#decoder = new TextDecoder(label, options));
    this.#pair = converter((chunk) => decoder.decode(chunk, { stream: chunk !== undefined }), checkBytes);
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream<string> {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}
defineInterface(TextDecoderStream);
inspectFields(TextDecoderStream, ['encoding', 'fatal', 'ignoreBOM', 'readable', 'writable']);
