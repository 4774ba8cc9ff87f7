/** Sockets and servers that go to another process, with the commands by which Node keeps count of them. */
import type EventEmitter = require('../events');
import { codedError } from '../../base/errors';
import { type Holder, Server } from '../net/server';
import { Socket } from '../net/socket';

export interface Command {
  cmd: string;
  type?: string;
  /** Names the server that accepted a connection. */
  key?: string;
  msg?: unknown;
  count?: number;
}

export function typeOf(given: unknown): string {
  const isNative = (handle: unknown) => 'sendHandle' in Object(handle);
  if (given instanceof Socket && (!given._handle || isNative(given._handle))) return 'net.Socket';
  if (given instanceof Server) return 'net.Server';
  if (isNative(given)) return 'net.Native';
  throw codedError(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
}

export class Handles {
  readonly #peer: EventEmitter;
  readonly #send: (command: Command) => void;
  readonly #holders = new Map<Server, Holder>();
  /** The open connections that have come, by key. */
  readonly #received = new Map<string | undefined, Set<Socket>>();
  readonly #closeWanted = new Set<string | undefined>();

  constructor(peer: EventEmitter, send: (command: Command) => void) {
    this.#peer = peer;
    this.#send = send;
  }

  /** The other process has gone, and its connections with it. */
  forget(): void {
    for (const [server, holder] of this.#holders) server._workers = server._workers?.filter((each) => each !== holder);
    this.#holders.clear();
  }

  /** `done` gets no answer if the other process has gone. */
  #ask(question: Command, answerCommand: string, done: (answer?: Command) => void): void {
    const peer = this.#peer;
    const finish = (answer?: Command) => {
      if (answer && (answer.cmd !== answerCommand || answer.key !== question.key)) return;
      peer.off('internalMessage', finish).off('disconnect', finish);
      done(answer);
    };
    peer.on('internalMessage', finish).on('disconnect', finish);
    this.#send(question);
  }

  #join(server: Server, key: string): void {
    if (this.#holders.has(server)) return;
    const holder: Holder = {
      count: (done) =>
        this.#ask({ cmd: 'NODE_SOCKET_GET_COUNT', key }, 'NODE_SOCKET_COUNT', (answer) => done(answer?.count ?? 0)),
      whenClosed: (done) => this.#ask({ cmd: 'NODE_SOCKET_NOTIFY_CLOSE', key }, 'NODE_SOCKET_ALL_CLOSED', done),
    };
    this.#holders.set(server, holder);
    server._workers = [...(server._workers ?? []), holder];
  }

  /** Fills in `command`, and gives what is to be sent. Unless it is kept open, a socket loses that, and we own it. */
  pack(
    given: Socket | Server | StreamHandle,
    command: Command,
    keepOpen: boolean,
  ): [handle: StreamHandle | null, isOurs: boolean] {
    if (!(given instanceof Socket)) return [given instanceof Server ? given._handle : given, false];
    const handle = given._handle;
    const server = given._server as Server | null;
    if (handle && server) {
      command.key = server._connectionKey;
      this.#join(server, command.key);
    }
    if (!handle || keepOpen) return [handle, false];
    if (server) server._connections--;
    handle.stopReading();
    Object.assign(given.setTimeout(0), { _handle: null, _server: null });
    return [handle, true];
  }

  unpack({ type, key }: Command, handle: StreamHandle, deliver: (handle: object) => void): void {
    if (type === 'net.Server') {
      const server = new Server();
      server.listen({ handle }, () => deliver(server));
    } else if (type === 'net.Socket') {
      const socket = new Socket({ handle, readable: true, writable: true });
      const open = (this.#received.get(key) ?? new Set()).add(socket);
      this.#received.set(key, open);
      socket.once('close', () => open.delete(socket) && this.#reportIfClosed(key));
      deliver(socket);
    } else {
      deliver(handle);
    }
  }

  #reportIfClosed(key: string | undefined): void {
    if (!this.#received.get(key)?.size && this.#closeWanted.delete(key))
      this.#send({ cmd: 'NODE_SOCKET_ALL_CLOSED', key });
  }

  answer(question: Command): void {
    const { cmd, key } = question;
    if (cmd === 'NODE_SOCKET_GET_COUNT') {
      this.#send({ ...question, cmd: 'NODE_SOCKET_COUNT', count: this.#received.get(key)?.size ?? 0 });
    } else if (cmd === 'NODE_SOCKET_NOTIFY_CLOSE') {
      this.#closeWanted.add(key);
      this.#reportIfClosed(key);
    }
  }
}
