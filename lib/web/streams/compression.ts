/** https://compression.spec.whatwg.org/ */
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { invalidArgType } from '../../base/errors';
import { validateOneOf } from '../../base/validate';
import { constants, MODES } from '../../base/zlib-constants';
import { type ReadableStream, TransformStream, type WritableStream } from '../streams';
import { defineInterface } from '../webidl';

type Sink = { enqueue(chunk: Uint8Array): void };

const FORMATS: Record<string, [compress: number, decompress: number]> = {
  gzip: [MODES.Gzip, MODES.Gunzip],
  deflate: [MODES.Deflate, MODES.Inflate],
  'deflate-raw': [MODES.DeflateRaw, MODES.InflateRaw],
};

function createTransform(format: string, direction: 0 | 1): TransformStream {
  validateOneOf(format, 'format', Object.keys(FORMATS));
  const { Z_DEFAULT_WINDOWBITS, Z_DEFAULT_LEVEL, Z_DEFAULT_MEMLEVEL, Z_DEFAULT_CHUNK: chunkSize } = constants;
  const codec = binding('zlib').create(
    FORMATS[format][direction],
    Z_DEFAULT_WINDOWBITS,
    Z_DEFAULT_LEVEL,
    Z_DEFAULT_MEMLEVEL,
    0,
  );
  const convert = (sink: Sink, input: Uint8Array | undefined, flush: number) =>
    new Promise<void>((resolve, reject) => {
      codec.step(input, flush, chunkSize, function stepped(error, step) {
        try {
          if (error || step.fault) throw error ?? new TypeError(step.fault);
          if (step.output.length > 0) sink.enqueue(new Uint8Array(step.output.buffer));
          if (step.output.length === chunkSize) codec.step(undefined, flush, chunkSize, stepped);
          else if (step.unread > 0) throw new TypeError('Junk found after end of compressed data');
          else resolve();
        } catch (reason) {
          reject(reason);
        }
      });
    });
  return new TransformStream({
    transform(chunk: unknown, sink: Sink) {
      if (ArrayBuffer.isView(chunk) || isAnyArrayBuffer(chunk))
        return convert(sink, bytesOf(chunk), constants.Z_NO_FLUSH);
      throw invalidArgType('chunk', ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], chunk);
    },
    flush: (sink: Sink) => convert(sink, undefined, constants.Z_FINISH).then(() => codec.close()),
  });
}

class Converter {
  readonly #transform: TransformStream;

  constructor(format: string, direction: 0 | 1) {
    this.#transform = createTransform(`${format}`, direction);
  }

  get readable(): ReadableStream {
    return this.#transform.readable;
  }

  get writable(): WritableStream {
    return this.#transform.writable;
  }
}

/** @global node window worker */
export class CompressionStream extends Converter {
  constructor(format: string) {
    super(format, 0);
  }
}

/** @global node window worker */
export class DecompressionStream extends Converter {
  constructor(format: string) {
    super(format, 1);
  }
}

for (const Interface of [Converter, CompressionStream, DecompressionStream]) defineInterface(Interface);
