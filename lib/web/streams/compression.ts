/** https://compression.spec.whatwg.org/ */
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { codedError, invalidArgType } from '../../base/errors';
import { validateOneOf } from '../../base/validate';
import { Codec } from '../../base/compression/codec';
import { MODES } from '../../base/compression/constants';
import { type ReadableStream, TransformStream, type WritableStream } from '../streams';
import { defineInterface, inspectFields } from '../webidl';

type Sink = { enqueue(chunk: Uint8Array): void };

const { followsWebIdl } = binding('loop').rules;

/** Node's are zlib streams inside, which hold this much for a reader that has yet to come. */
const NODE_BUFFERING = { highWaterMark: 64 * 1024, size: (chunk: Uint8Array) => chunk.length };

const FORMATS: Record<string, [compress: number, decompress: number]> = {
  gzip: [MODES.Gzip, MODES.Gunzip],
  deflate: [MODES.Deflate, MODES.Inflate],
  'deflate-raw': [MODES.DeflateRaw, MODES.InflateRaw],
  brotli: [MODES.BrotliCompress, MODES.BrotliDecompress],
};

function createTransform(format: string, direction: 0 | 1): TransformStream {
  validateOneOf(format, 'format', Object.keys(FORMATS));
  const codec = new Codec(FORMATS[format][direction], { rejectGarbageAfterEnd: true });
  const { handle, chunkSize } = codec;
  const convert = (sink: Sink, input: Uint8Array | undefined, flush: number) =>
    new Promise<void>((resolve, reject) => {
      handle.step(input, flush, chunkSize, function stepped(error, step) {
        try {
          const fault = error ?? codec.faultOf(step);
          if (fault) throw error ?? Object.assign(new TypeError(fault.message, { cause: fault }), fault);
          if (step.output.length > 0) sink.enqueue(new Uint8Array(step.output.buffer));
          if (step.output.length === chunkSize) return handle.step(undefined, flush, chunkSize, stepped);
          const garbage = codec.garbageAfter(step);
          if (garbage) throw garbage;
          resolve();
        } catch (reason) {
          reject(reason);
        }
      });
    });
  return new TransformStream(
    {
      transform(chunk: unknown, sink: Sink) {
        const buffer = ArrayBuffer.isView(chunk) ? chunk.buffer : chunk;
        if (isAnyArrayBuffer(buffer) && !(buffer instanceof SharedArrayBuffer))
          return convert(sink, bytesOf(chunk as ArrayBuffer), codec.flush);
        // Node's takes whatever its zlib streams do.
        if (typeof chunk === 'string' && !followsWebIdl)
          return convert(sink, binding('text').encode(chunk), codec.flush);
        if (chunk === null)
          throw codedError(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
        throw invalidArgType('chunk', ['ArrayBuffer', 'Buffer', 'TypedArray', 'DataView'], chunk);
      },
      flush: (sink: Sink) => convert(sink, undefined, codec.finishFlush).then(() => handle.close()),
    },
    undefined,
    followsWebIdl ? undefined : NODE_BUFFERING,
  );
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
inspectFields(Converter, ['readable', 'writable']);
