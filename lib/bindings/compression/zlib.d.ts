interface ZlibStep {
  output: import('../../node/buffer').Buffer;
  /** How much of the input is left. */
  unread: number;
  /** The input has ended within the compressed data, and the flush was the last. */
  isUnfinished: boolean;
  /** The format's number for the fault. */
  status: number;
  fault: string | undefined;
}

interface ZlibCodec {
  /** Puts out at most `room` bytes. Without `input` it goes on with what is left of the last. */
  step(input: Uint8Array | undefined, flush: number, room: number): ZlibStep;
  /** The same on the thread pool. */
  step(
    input: Uint8Array | undefined,
    flush: number,
    room: number,
    done: (error: Error | null, step: ZlibStep) => void,
  ): void;
  setParameters(parameters: Float64Array): void;
  reset(): void;
  /** Safe during a step, and safe to repeat. */
  close(): void;
}

interface Bindings {
  zlib: {
    /** `parameters` has keys and values by turns. With `stopsAtEnd`, a gzip file has one member. */
    create(mode: number, parameters: Float64Array, dictionary: Uint8Array | undefined, stopsAtEnd: boolean): ZlibCodec;
    crc32(bytes: ArrayBufferView, start: number): number;
  };
}
