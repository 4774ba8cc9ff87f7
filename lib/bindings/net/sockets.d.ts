type NodeBuffer = import('../../node/buffer/types').Buffer;

/** What a read gives: bytes; a negative errno or END_OF_STREAM; or nothing, if a parser has taken the bytes. */
type ReadResult = NodeBuffer | number | undefined;

/**
 * A connection or a listener. It lasts until it is closed. Callbacks get its owner as `this`.
 * A number that is returned is 0 or a negative errno.
 */
interface StreamHandle {
  adopt<Owner>(owner: Owner, onDrained: (this: Owner, status: number) => void): void;
  startReading(onRead: (this: never, result: ReadResult) => void): number;
  stopReading(): void;
  /** Calls `onRead` once more, with nothing, after the ticks and microtasks. False if not called from inside it. */
  readAgain(): boolean;
  /** Feeds what is read to the parser, with no Buffer in between. */
  consume(parser: HttpParser | null): void;
  /** Sends `head` as Latin-1, and then `data`. Above 0 if some of it has to wait, and then `onDrained` follows. */
  write(data: string | ArrayBufferView, encoding?: string, head?: string): number;
  /** The same for each piece of data and its encoding. */
  writev(pairs: (string | ArrayBufferView | undefined)[]): number;
  shutdown(): number;
  close(reset?: boolean): void;
  ref(): void;
  unref(): void;
  setNoDelay(enable: boolean): number;
  /** Times are in seconds. Where one is 0, the system's default stays. */
  setKeepAlive(enable: boolean, delay: number, interval?: number, count?: number): number;
  setTypeOfService(tos: number): number;
  /** Undefined for a Unix socket. */
  address(remote: boolean): { address: string; family: string; port: number } | undefined;
  readonly fd: number;
  readonly bytesRead: number;
  readonly bytesWritten: number;
  /** The other end is played from a HAR file, and so speaks no TLS. */
  readonly isRecorded: boolean;
  /** It is connecting or writing. A page's connection in a simulation is whole at once, and gets no `onConnected`. */
  readonly isWaiting?: boolean;
}

/** What the binding makes. Others, such as TLS, only act as a StreamHandle. */
interface NativeStreamHandle extends StreamHandle {
  /** Begins to accept on a socket that was opened or taken, unless it does so already. */
  listen(backlog: number, onAccepted: (this: never, client: StreamHandle | number) => void): number;
  /** Like `fd`, but a simulation then makes one, which lasts as long as the handle. */
  lendDescriptor(): number;
  /** For a channel to another process: from now on, keep the sockets that come over it. */
  expectHandles(): number;
  /** One byte has to go with it. Call it when no write is waiting. */
  sendHandle(handle: StreamHandle, byte: number): number;
  /** The oldest that has come, or a negative errno. */
  takeHandle(): NativeStreamHandle | number;
}

interface Bindings {
  /** A `host` is a numeric address or, with a `port` of -1, the path of a Unix socket. */
  sockets: {
    listen(
      host: string,
      port: number,
      backlog: number,
      flags: number,
      onAccepted: (this: never, client: StreamHandle | number) => void,
    ): StreamHandle | number;
    connect(
      host: string,
      port: number,
      onConnected: (this: never, status: number) => void,
      localHost: string | undefined,
      localPort: number,
    ): StreamHandle | number;
    /** Takes over a socket that the process has open. */
    open(fd: number): NativeStreamHandle | number;
    /** The callback gets the addresses, or a code such as 'ENOTFOUND'. */
    lookup(name: string, family: number, hints: number, done: (result: string[] | string) => void): void;
    /** Each that is open. One that `isWaiting` is connecting or writing. */
    list(): { handle: StreamHandle; owner: object; isReferenced: boolean; isWaiting: boolean }[];
    ipVersion(text: string): 0 | 4 | 6;
  };
}
