/** What a `_readableState` and a `_writableState` both have. Packages use these fields too, so they have Node's names. */
declare class StreamSide {
  constructor(highWaterMark: number, isOutput: boolean, autoDestroy: boolean);

  objectMode: boolean;
  highWaterMark: number;
  /** Of what is buffered: bytes, characters or objects. */
  length: number;
  defaultEncoding: string;
  /** The stream's own `_read`, `_write` or `_final` is on the stack. */
  sync: boolean;
  ended: boolean;
  constructed: boolean;
  autoDestroy: boolean;
  destroyed: boolean;
  errored: (Error & { code?: string }) | null;
  errorEmitted: boolean;
  /** `_destroy` has called back. */
  closed: boolean;
  emitClose: boolean;
  closeEmitted: boolean;

  /** The chunks to read, or the writes that wait. */
  copyQueue(): unknown[];
}

interface StreamInput {
  /** False on a duplex that has no such side. */
  readable: boolean | undefined;
  /** `null` until something consumes the stream or pauses it. */
  flowing: boolean | null;
  /** The last of `pause()` and `resume()` was the former. */
  paused: boolean;
  resumeScheduled: boolean;
  /** A `_read` has yet to push. */
  reading: boolean;
  readingMore: boolean;
  needReadable: boolean;
  emittedReadable: boolean;
  readableListening: boolean;
  dataListening: boolean;
  dataEmitted: boolean;
  /** It ended while nobody was listening, so the first `readable` listener is owed an event. */
  endUnannounced: boolean;
  endScheduled: boolean;
  endEmitted: boolean;
  decoder: import('../../node/string_decoder').StringDecoder | null;
  encoding: string | null;
  /** The destination that must drain before the flow resumes; or a Set of them, if `multiAwaitDrain`. */
  awaitDrainWriters: object | null;
  multiAwaitDrain: boolean;
}

interface StreamOutput {
  /** False on a duplex that has no such side. */
  writable: boolean | undefined;
  decodeStrings: boolean;
  corked: number;
  /** A `_write` has yet to call back. `writelen` and `writecb` are that write's. */
  writing: boolean;
  writelen: number;
  writecb: AnyFunction | null;
  /** How many callbacks must run before `finish`. */
  pendingcb: number;
  readonly bufferedRequestCount: number;
  bufferProcessing: boolean;
  needDrain: boolean;
  ending: boolean;
  finalCalled: boolean;
  prefinished: boolean;
  finished: boolean;
}

interface Bindings {
  /** The `this` of each function is a stream. */
  streams: Record<
    | ('push' | 'unshift' | 'read' | 'pause' | 'resume' | 'isPaused' | 'transformWrite' | 'transformRead')
    | ('write' | 'uncork' | 'end' | 'destroy' | 'undestroy'),
    AnyFunction
  > & {
    Side: typeof StreamSide;
    /** From now on chunks are decoded. `text` takes the place of all that is buffered. */
    decode(decoder: object, text: string): void;
    /** Reads for as long as the stream flows and has chunks. */
    flow(): void;
    listenerAdded(type: string | symbol): void;
    listenerRemoved(type: 'readable' | 'data'): void;
    /** A `data` listener that writes each chunk, and destroys the destination if that throws. */
    newPipeListener(destination: object, onFull: () => void): (chunk: unknown) => void;
    /** Holds reads and writes back until `_construct` has called back. */
    construct(): void;
    /** Destroys the stream; or without `autoDestroy` only emits the error. */
    fail(error: unknown, inTick?: boolean): void;
  };
}
