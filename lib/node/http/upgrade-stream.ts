/** Stands in for the socket of an upgrade request whose body is still coming. It has only what follows that body. */
import { Duplex } from '../stream/duplex';
import type { Data, Done, Failure } from '../stream/types';
import type { HttpSocket, IncomingMessage } from './incoming';

export class UpgradeStream extends Duplex {
  readonly #socket: HttpSocket;
  readonly #request: IncomingMessage;

  constructor(socket: HttpSocket, request: IncomingMessage) {
    super({ allowHalfOpen: socket.allowHalfOpen });
    this.#socket = socket;
    this.#request = request;
    socket.on('error', (error: Error) => this.destroy(error)).on('close', () => this.destroy());
    socket.on('end', () => {
      this.push(null);
      if (this.readableLength === 0) this.resume();
    });
  }

  /** The body is over. */
  _takeOver(rest: NodeBuffer): void {
    const pass = (bytes: NodeBuffer) => this.push(bytes) || this.#socket.pause();
    this.#socket.on('data', pass);
    if (rest.length > 0) pass(rest);
  }

  override _read(): void {
    if (!this.#request.complete) this.#request.resume();
    this.#socket.resume();
  }

  override _write(chunk: Data, encoding: string, done: Done): void {
    this.#socket.write(chunk, encoding, done);
  }

  override _final(done: Done): void {
    this.#socket.end(done);
  }

  override _destroy(error: Failure, done: Done): void {
    this.#socket.destroy(error);
    done(error);
  }
}
