/** `cluster` in a process that the primary has forked. Its servers get their ports from the primary. */
import EventEmitter = require('../events');
import process = require('../process');
import { holdLoop, releaseLoop } from '../../base/handles';
import type { Address } from '../net/common';
import { type ListenQuery, type Server, sharing } from '../net/server';
import { workerId } from './role';
import { Line, type Note, type Peer, Worker } from './worker';

const peer = process as unknown as Peer;
const worker = new Worker({ id: Number(workerId), process: peer, state: 'online' });
const servers = new Map<string | undefined, Server>();
const line = new Line(peer, hear);

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: true,
  isMaster: false,
  isPrimary: false,
  worker,
  Worker,
});

/** Stands in for the listener of a server whose connections the primary accepts. */
class DealtListener {
  readonly #address: Note['address'];
  onAccepted?: (this: Server, connection: StreamHandle) => void;

  constructor(address: Note['address']) {
    this.#address = address;
  }

  listen(_backlog: number, onAccepted: DealtListener['onAccepted']): number {
    this.onAccepted = onAccepted;
    this.ref();
    return 0;
  }

  address(): Note['address'] {
    return this.#address;
  }

  adopt(): void {}

  ref(): void {
    holdLoop(this, 'TCPServerWrap');
  }

  unref(): void {
    releaseLoop(this);
  }

  close(): void {
    this.unref();
  }
}

function hear({ act, key, seq: ack }: Note, connection?: StreamHandle): void {
  if (act === 'disconnect') closeServers(() => peer.disconnect());
  if (act !== 'newconn' || !connection) return;
  const server = servers.get(key);
  const isFull = server && server._connections >= (server.maxConnections ?? Number.POSITIVE_INFINITY);
  const accepted = !!server && (!isFull || !!server.dropMaxConnection);
  line.send({ ack, accepted });
  if (accepted) (server._handle as unknown as DealtListener).onAccepted?.call(server, connection);
  else connection.close();
}

function closeServers(done: () => void): void {
  worker.exitedAfterDisconnect = true;
  let left = 1;
  const closed = () => --left === 0 && done();
  for (const server of [...servers.values()]) {
    left++;
    server.close(closed);
  }
  closed();
}

function describe(server: Server, { host, port, fd }: ListenQuery) {
  const addressType = port < 0 ? -1 : (host && binding('sockets').ipVersion(host)) || 4;
  return { addressType, address: host ?? null, port: (server.address() as Address | null)?.port || port, fd };
}

/** The servers of one worker that ask for the same address are numbered, and each shares with its like in the others. */
const taken = new Set<string>();

sharing.listen = (server, query, done) => {
  const isRelative = query.port < 0 && query.host !== undefined && query.host[0] !== '\0';
  const host = isRelative ? require<typeof import('../path')>('../path').resolve(query.host as string) : query.host;
  const name = `${host}:${query.port}:${query.fd}`;
  let index = 0;
  while (taken.has(`${name}:${index}`)) index++;
  const key = `${name}:${index}`;
  taken.add(key);
  line.send({ act: 'queryServer', key, query: { ...query, host } }, undefined, ({ errno, address }, shared) => {
    if (errno) taken.delete(key);
    if (errno) return done(errno);
    const handle = shared ?? (new DealtListener(address) as unknown as NativeStreamHandle);
    const { close } = handle;
    handle.close = () => {
      if (taken.delete(key) && servers.delete(key)) line.send({ act: 'close', key });
      close.call(handle);
    };
    servers.set(key, server);
    server.once('listening', () => {
      worker.state = 'listening';
      line.send({ act: 'listening', info: describe(server, query) });
    });
    done(handle);
  });
};

const leave = (then: () => void) => line.send({ act: 'exitedAfterDisconnect' }, undefined, then);

Worker.prototype.disconnect = function () {
  if (this.state === 'disconnecting' || this.state === 'destroying') return this;
  this.state = 'disconnecting';
  closeServers(() => leave(() => peer.disconnect()));
  return this;
};

Worker.prototype.destroy = function () {
  if (this.state === 'destroying') return;
  this.exitedAfterDisconnect = true;
  if (!this.isConnected()) process.exit(0);
  this.state = 'destroying';
  leave(() => peer.disconnect());
  peer.once('disconnect', () => process.exit(0));
};

peer.once('disconnect', () => {
  worker.emit('disconnect');
  // The primary has died.
  if (!worker.exitedAfterDisconnect) process.exit(0);
});
line.send({ act: 'online' });
