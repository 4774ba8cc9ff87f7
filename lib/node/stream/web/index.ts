export { CompressionStream, DecompressionStream } from '../../../web/streams/compression';
export {
  ReadableStream,
  ReadableStreamDefaultReader,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableByteStreamController,
  ReadableStreamDefaultController,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultWriter,
  WritableStreamDefaultController,
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
} from '../../../web/streams';
export { TextDecoderStream, TextEncoderStream } from '../../../web/streams/text-streams';
