/** `cluster.Worker`, and the questions that the two processes ask each other over their channel. */
import EventEmitter = require('../events');
import type { Address } from '../net/common';
import type { ListenQuery } from '../net/server';
import { callable } from '../stream/base';

export interface Note {
  act?: 'online' | 'queryServer' | 'listening' | 'newconn' | 'close' | 'disconnect' | 'exitedAfterDisconnect';
  seq?: number;
  ack?: number;
  /** Names a listener. */
  key?: string;
  query?: ListenQuery;
  errno?: number;
  address?: Address | string | null;
  accepted?: boolean;
  /** What the `listening` event is given. */
  info?: { fd?: number };
}

type Hear = (note: Note, handle?: NativeStreamHandle) => void;

/** A child process, or `process` in the child. */
export interface Peer extends EventEmitter {
  connected?: boolean;
  exitCode?: number | null;
  signalCode?: string | null;
  send(...args: unknown[]): boolean;
  disconnect(): void;
  kill(signal?: string): void;
}

const COMMAND = 'NODE_CLUSTER';

export class Line {
  readonly #peer: Peer;
  readonly #waiting = new Map<number | undefined, Hear>();
  #sent = 0;

  constructor(peer: Peer, hear: Hear) {
    this.#peer = peer;
    peer.on('internalMessage', (note: Note & { cmd: string }, handle?: NativeStreamHandle) => {
      if (note.cmd !== COMMAND) return;
      const answered = this.#waiting.get(note.ack);
      this.#waiting.delete(note.ack);
      (answered ?? hear)(note, handle);
    });
  }

  send(note: Note, handle?: StreamHandle, answered?: Hear): void {
    if (!this.#peer.connected) return;
    const seq = this.#sent++;
    if (answered) this.#waiting.set(seq, answered);
    this.#peer.send({ cmd: COMMAND, ...note, seq }, handle);
  }
}

class WorkerMembers extends EventEmitter {
  declare exitedAfterDisconnect: boolean | undefined;
  declare state: string;
  declare id: number;
  declare process: Peer;
  /** Each side of the cluster gives these two. */
  declare disconnect: (this: Worker) => Worker;
  declare destroy: (this: Worker, signal?: string) => void;

  constructor(_options?: Partial<Worker>) {
    super();
  }

  kill(signal?: string): void {
    this.destroy(signal);
  }

  send(...args: unknown[]): boolean {
    return this.process.send(...args);
  }

  isDead(): boolean {
    return (this.process.exitCode ?? this.process.signalCode ?? null) !== null;
  }

  isConnected(): boolean | undefined {
    return this.process.connected;
  }
}

export type Worker = WorkerMembers;
export const Worker = callable(function Worker(this: Worker, options?: Partial<Worker>): unknown {
  if (!(this instanceof Worker)) return Reflect.construct(Worker, [options]);
  EventEmitter.call(this);
  this.exitedAfterDisconnect = undefined;
  this.state = options?.state || 'none';
  this.id = Number(options?.id) | 0;
  if (!options?.process) return;
  this.process = options.process;
  for (const event of ['error', 'message']) this.process.on(event, (first, second) => this.emit(event, first, second));
}, WorkerMembers);
