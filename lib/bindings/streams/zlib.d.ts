interface ZlibStep {
  output: import('../../node/buffer').Buffer;
  /** How much of the input is left. */
  unread: number;
  /** zlib's code. */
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
  setParams(level: number, strategy: number): void;
  reset(): void;
  /** Safe during a step, and safe to repeat. */
  close(): void;
}

interface Bindings {
  zlib: {
    create(
      mode: number,
      windowBits: number,
      level: number,
      memLevel: number,
      strategy: number,
      dictionary?: Uint8Array,
    ): ZlibCodec;
    crc32(bytes: ArrayBufferView, start: number): number;
  };
}
