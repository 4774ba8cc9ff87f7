import type { Duplex } from './duplex';
import type { Readable } from './readable';
import type { Chunk, Done, Failure, Source, StreamLike } from './types';

/** Where the hosts differ in what is built on the machine, sockets and HTTP included. classic.ts has Node 10's answers. */
export interface StreamRules {
  byteMark: number;
  autoDestroy: boolean;
  /** A new pipe does not start while its destination is full. */
  waitsForFullPipe: boolean;
  /** Every destination has drained, or the last has gone. */
  restartPipes(source: Readable): void;
  stopPipes(source: Readable): void;
  flushFailed(transform: Duplex, error: Failure): void;
  /** These take the place of the usual ones. */
  transform?: { members: object; start(transform: Duplex): void };
  pipeline?(streams: StreamLike[], callback: Done): StreamLike;
  iterate?(source: Source): AsyncIterableIterator<Chunk>;

  /** File streams open at once and close by themselves, as fs/classic-streams.ts has them do. */
  filesOpenAtOnce: boolean;
  /** A socket's `error` follows the callback of a write that came too late, in a tick. */
  errorsWait: boolean;
  /** A write or an end that a socket cannot make gets its callback, and any error goes to that. */
  socketsFailWrites: boolean;
  /** An HTTP message emits `close` when its exchange is over, and not only with its socket. */
  messagesClose: boolean;
  /** A message that is cut off is destroyed with an error, where otherwise it only emits `aborted`. */
  abortsDestroy: boolean;
  /** Each `end` of an outgoing message gets its callback, also a second one. */
  messagesAnswerEnd: boolean;
  /** A body that nobody reads ends without flowing. */
  skipsUnreadBodies: boolean;
  /** The body of a request to upgrade is read first. */
  upgradesAfterBody: boolean;
  /** A server's socket refuses `setEncoding`. */
  guardsSocketEncoding: boolean;
  globalAgentKeepsAlive: boolean;
}

export const rules: StreamRules = binding('loop').rules.classicStreams
  ? require<typeof import('./classic')>('./classic').rules
  : {
      byteMark: 64 * 1024,
      autoDestroy: true,
      waitsForFullPipe: true,
      restartPipes: (source) => source.resume(),
      stopPipes: (source) => source.pause(),
      flushFailed: (transform, error) => transform.destroy(error),
      filesOpenAtOnce: false,
      errorsWait: true,
      socketsFailWrites: true,
      messagesClose: true,
      abortsDestroy: true,
      messagesAnswerEnd: true,
      skipsUnreadBodies: true,
      upgradesAfterBody: true,
      guardsSocketEncoding: true,
      globalAgentKeepsAlive: true,
    };
