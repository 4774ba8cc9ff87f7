// biome-ignore lint/suspicious/noExplicitAny: see StreamLike and Chunk in node/stream/types
type StreamValue = any;

/** The fields of a `_readableState` or a `_writableState` that C uses. Packages use them too, so they have Node's names. */
declare class StreamSide {
  constructor(highWaterMark: number);

  objectMode: boolean;
  highWaterMark: number;
  /** Of what is buffered: bytes, characters or objects. */
  length: number;
  defaultEncoding: string;
  /** The stream's own `_read`, `_write` or `_final` is on the stack. */
  sync: boolean;
  ended: boolean;
  constructed: boolean;
  destroyed: boolean;
  errored: (Error & { code?: string }) | null | undefined;
  errorEmitted: boolean;
  closeEmitted: boolean;

  /** `null` until something consumes the stream or pauses it. */
  flowing: boolean | null;
  /** A `_read` has yet to push. */
  reading: boolean;
  readingMore: boolean;
  needReadable: boolean;
  emittedReadable: boolean;
  /** It ended while nobody was listening, so the first `readable` listener is owed an event. */
  endUnannounced: boolean;
  dataListening: boolean;
  dataEmitted: boolean;
  decoder: import('../../node/string_decoder').StringDecoder | null;
  encoding: string | null;
  /** The destinations that must drain before the flow resumes. */
  awaitDrainWriters: Set<unknown> | null;

  decodeStrings: boolean;
  corked: number;
  /** A `_write` has yet to call `onwrite`. `writelen` and `writecb` are that write's. */
  writing: boolean;
  writelen: number;
  writecb: ((error?: StreamValue) => void) | null;
  onwrite: (error?: StreamValue) => void;
  /** How many callbacks must run before `finish`. */
  pendingcb: number;
  bufferProcessing: boolean;
  needDrain: boolean;
  ending: boolean;

  /** The queue holds chunks to read; or for each write its chunk, its encoding, and its callback or `null`. */
  readonly queued: number;
  enqueue(value: unknown, inFront?: boolean): void;
  dequeue(): StreamValue;
  copyQueue(): StreamValue[];
}

type StreamAction = (stream: object, state: StreamSide) => void;

interface Bindings {
  streams: {
    Side: typeof StreamSide;
    /** Hands over the functions that C calls, each with a stream and its state first: see src/api/streams/streams.h. */
    connect(hooks: object): void;

    /** Methods, whose `this` is a stream. */
    push(chunk: StreamValue, encoding?: string): boolean;
    read(size?: number): StreamValue;
    write(chunk: StreamValue, encoding?: StreamValue, callback?: StreamValue): boolean;
    /** The same, but it returns the error if the stream takes no more. */
    writeOrRefuse(chunk: StreamValue, encoding?: StreamValue): boolean | Error;
    transformWrite(chunk: StreamValue, encoding: string, done: () => void): void;
    transformRead(): void;

    /** Reads ahead, in a tick, up to the high-water mark. */
    fillSoon: StreamAction;
    /** Emits `readable`, in a tick or at once, and lets the stream flow. */
    announceSoon: StreamAction;
    announce: StreamAction;
    flow: StreamAction;
    unshift(stream: object, state: StreamSide, chunk: StreamValue): void;
    writeQueued: StreamAction;
    /** A `data` listener that writes each chunk, and destroys the destination if that throws. */
    newPipeListener(sourceState: StreamSide, destination: object, onFull: () => void): (chunk: unknown) => void;
  };
}
