/** A handle that encrypts, over any duplex stream. To a socket it looks like one of the world's. */
import type { Data, Failure } from '../stream/types';
import { Buffer } from '../buffer';
import { faults } from '../net/common';
import { END_OF_STREAM, type Socket } from '../net/socket';

const { nextTick } = binding('loop');

export class TlsHandle implements StreamHandle {
  bytesRead = 0;
  bytesWritten = 0;
  readonly isRecorded = false;
  #owner!: Socket;
  #onDrained!: (this: Socket, status: number) => void;
  #onRead: ((this: never, result: ReadResult) => void) | undefined;
  #parser: HttpParser | null = null;
  /** There is none if the other end is a recording, which is in the clear. */
  #session: TlsSession | undefined;
  #onEstablished: (() => void) | undefined;
  /** Data flows only once the owner has accepted the other end. Until then, writes wait here. */
  #early: (() => void)[] | undefined = [];
  #received: NodeBuffer[] = [];
  #unsent = 0;
  #owesDrain = false;
  #hasEnded = false;

  constructor(readonly raw: Socket) {}

  adopt<Owner>(owner: Owner, onDrained: (this: Owner, status: number) => void): void {
    this.#owner = owner as Socket;
    this.#onDrained = onDrained as never;
    this.raw.on('error', (error) => this.#owner.destroy(error));
    this.raw.on('close', () => this.#owner.destroy());
  }

  /** `onEstablished` either calls `open` or destroys the owner. */
  begin(session: TlsSession | undefined, onEstablished: () => void): void {
    this.#session = session;
    this.#onEstablished = onEstablished;
    this.raw.allowHalfOpen = true;
    this.raw.on('data', (bytes: NodeBuffer) => {
      if (session) session.feed(bytes);
      else this.#received.push(bytes);
      this.#advance();
    });
    this.raw.on('end', () => {
      this.#hasEnded = true;
      if (!this.#early) return this.#advance();
      this.#owner.destroy(
        faults().reset('Client network socket disconnected before secure TLS connection was established'),
      );
    });
    this.raw.resume();
    this.#advance();
  }

  open(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const action of early) action();
    this.#flush();
    if (this.#unsent === 0) nextTick(() => this.#drainIfDone());
  }

  /** A failure of TLS ends the socket, after the alert that tells the other end why. */
  #attempt<Result>(action: () => Result): Result | undefined {
    try {
      return action();
    } catch (error) {
      this.#flush();
      this.#owner.destroy(error as Failure);
      return undefined;
    }
  }

  #advance(): void {
    const session = this.#session;
    const established = this.#onEstablished;
    if (established) {
      const isDone = !session || this.#attempt(() => session.handshake());
      this.#flush();
      for (const line of session?.takeKeyLog().match(/.*\n/g) ?? []) this.#owner.emit('keylog', Buffer.from(line));
      if (!isDone || this.#owner.destroyed) return;
      this.#onEstablished = undefined;
      established();
    }
    while (this.#onRead && !this.#early && !this.#owner.destroyed) {
      const onRead = this.#onRead as (this: Socket, result: ReadResult) => void;
      const bytes = session ? this.#attempt(() => session.read()) : this.#received.shift();
      if (bytes) {
        this.bytesRead += bytes.length;
        this.#parser?.feed(bytes);
        onRead.call(this.#owner, this.#parser ? undefined : bytes);
      } else if ((bytes === null || this.#hasEnded) && !this.#owner.destroyed) {
        this.#onRead = undefined;
        onRead.call(this.#owner, END_OF_STREAM);
      } else {
        break;
      }
    }
    this.#flush();
  }

  #send(data: Data, encoding?: string): void {
    if (!this.raw.writable) return;
    this.#unsent++;
    this.raw.write(data, encoding, () => {
      this.#unsent--;
      this.#drainIfDone();
    });
  }

  #flush(): void {
    const output = this.#session?.takeOutput();
    if (output) this.#send(output);
  }

  #drainIfDone(): void {
    if (!this.#owesDrain || this.#unsent > 0 || this.#early || this.#owner.destroyed) return;
    this.#owesDrain = false;
    this.#onDrained.call(this.#owner, 0);
  }

  #output(action: () => void): number {
    if (this.#early) {
      this.#early.push(action);
    } else {
      action();
      this.#flush();
    }
    this.#owesDrain = !!this.#early || this.#unsent > 0;
    return Number(this.#owesDrain);
  }

  writev(pairs: (Data | undefined)[]): number {
    return this.#output(() => {
      const { Buffer }: typeof import('../buffer') = require('../buffer');
      const pieces = [];
      for (let i = 0; i < pairs.length; i += 2)
        pieces.push(
          typeof pairs[i] === 'string'
            ? Buffer.from(pairs[i] as string, pairs[i + 1] as string)
            : (pairs[i] as Uint8Array),
        );
      const bytes = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
      this.bytesWritten += bytes.length;
      if (this.#session) this.#attempt(() => this.#session?.write(bytes));
      else this.#send(bytes);
    });
  }

  write(data: Data, encoding?: string, head?: string): number {
    return this.writev(head === undefined ? [data, encoding] : [head, 'latin1', data, encoding]);
  }

  shutdown(): number {
    return this.#output(() => {
      this.#session?.shutdown();
      this.#flush();
      this.raw.end();
    });
  }

  startReading(onRead: (this: never, result: ReadResult) => void): number {
    this.#onRead = onRead;
    if (this.#early) return 0;
    this.raw.resume();
    nextTick(() => this.#advance());
    return 0;
  }

  stopReading(): void {
    this.#onRead = undefined;
    if (!this.#early) this.raw.pause();
  }

  readAgain(): boolean {
    return false;
  }

  consume(parser: HttpParser | null): void {
    this.#parser = parser;
  }

  close(reset?: boolean): void {
    this.#onRead = this.#onEstablished = undefined;
    if (reset && this.raw.resetAndDestroy) this.raw.resetAndDestroy();
    else this.raw.destroy();
  }

  ref(): void {
    this.raw.ref?.();
  }

  unref(): void {
    this.raw.unref?.();
  }

  setNoDelay(enable: boolean): number {
    this.raw.setNoDelay?.(enable);
    return 0;
  }

  setKeepAlive(enable: boolean, delay: number, interval?: number, count?: number): number {
    this.raw.setKeepAlive?.(enable, delay * 1000, interval && interval * 1000, count);
    return 0;
  }

  setTypeOfService(tos: number): number {
    this.raw.setTypeOfService?.(tos);
    return 0;
  }

  address(remote: boolean): ReturnType<StreamHandle['address']> {
    return this.raw._handle?.address?.(remote);
  }

  get fd(): number {
    return this.raw._handle?.fd ?? -1;
  }
}
