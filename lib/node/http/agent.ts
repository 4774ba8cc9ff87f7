/** `http.Agent`: a pool of connections for each origin. Packages subclass it, and read its three tables. */
import EventEmitter = require('../events');
import { callable, rules } from '../stream/base';
import type { Failure } from '../stream/types';
import { validateNumber, validateOneOf, validateString } from '../../base/validate';
import { faults } from '../net/common';
import type { HttpSocket } from './incoming';
import type { ClientRequest, RequestOptions } from './request';

export interface AgentOptions extends RequestOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  agentKeepAliveTimeoutBuffer?: number;
  maxSockets?: number;
  maxFreeSockets?: number;
  maxTotalSockets?: number;
  scheduling?: 'fifo' | 'lifo';
  noDelay?: boolean;
  proxyEnv?: object;
}

type Created = (error: Failure, socket?: HttpSocket) => void;
type Table<Item> = Record<string, Item[] | undefined>;

/** The options of a request that waits for a socket. */
const kOptions = Symbol('options');
type Waiting = ClientRequest & { [kOptions]?: RequestOptions };

function removeFrom<Item>(table: Table<Item>, name: string, item: Item): void {
  const list = table[name];
  const at = list ? list.indexOf(item) : -1;
  if (!list || at < 0) return;
  if (list.length === 1) delete table[name];
  else if (at === 0) list.shift();
  else list.splice(at, 1);
}

/** The name to ask a TLS server for: that of the Host header, unless it is an address. */
function serverNameOf(request: ClientRequest, options: RequestOptions): string {
  const header = request.getHeader('host');
  if (header) validateString(header, 'options.headers.host');
  const name =
    typeof header === 'string' ? (/^\[(.*)\]/.exec(header)?.[1] ?? header.split(':')[0]) : (options.host ?? '');
  return binding('sockets').ipVersion(name) ? '' : name;
}

function withAgentOptions(agent: Agent, request: ClientRequest, given: RequestOptions): RequestOptions {
  const options = Object.assign(Object.create(null), given, agent.options);
  if (options.socketPath) options.path = options.socketPath;
  options.servername ??= serverNameOf(request, options);
  return options;
}

function giveSocket(agent: Agent, request: ClientRequest, socket: HttpSocket): void {
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0))
    socket.setTimeout(request.timeout);
}

function watchSocket(agent: Agent, socket: HttpSocket, options: RequestOptions, name: string): void {
  const forget = () => {
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  };
  const listeners: Record<string, () => void> = {
    free: () => agent.emit('free', socket, options),
    close: forget,
    timeout: () => agent.freeSockets[name]?.includes(socket) && socket.destroy(),
    agentRemove: () => {
      forget();
      for (const type in listeners) socket.removeListener(type, listeners[type]);
    },
  };
  for (const type in listeners) socket.on(type, listeners[type]);
  if (agent._events.keylog) logKeysOf(agent, socket);
}

function logKeysOf(agent: Agent, socket: HttpSocket): void {
  socket.on('keylog', (line: unknown) => agent.emit('keylog', line, socket));
}

const socketsOf = (agent: Agent) =>
  [...Object.values(agent.freeSockets), ...Object.values(agent.sockets)].flat() as HttpSocket[];

function relayKeyLog(this: Agent, type: string): void {
  if (type === 'keylog' && !this._events.keylog) for (const socket of socketsOf(this)) logKeysOf(this, socket);
}

/** Going round the proxy that the environment names would send traffic where it is not meant to go. */
export function refuseProxy(env: object, protocol: string, what: string): void {
  const name = `${protocol.slice(0, -1)}_proxy`;
  if (Reflect.get(env, name) || Reflect.get(env, name.toUpperCase())) throw faults().unsupported(what);
}

/** A socket has finished a request, and goes to the next that waits, or to the pool. */
function onFree(this: Agent, socket: HttpSocket, options: RequestOptions & { _agentKey?: string }): void {
  if (!socket.writable) return void socket.destroy();
  const name = options._agentKey ?? this.getName(options);
  const next = this.requests[name]?.[0];
  if (next) {
    removeFrom(this.requests, name, next);
    return void giveSocket(this, next, socket);
  }
  const freeCount = this.freeSockets[name]?.length ?? 0;
  const isFull =
    freeCount >= this.maxFreeSockets ||
    freeCount + (this.sockets[name]?.length ?? 0) > this.maxSockets ||
    // Requests to other origins are waiting for its place.
    (this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0);
  if (!this.keepAlive || !socket._httpMessage?.shouldKeepAlive || isFull || !this.keepSocketAlive(socket))
    return void socket.destroy();
  socket._httpMessage = null;
  removeFrom(this.sockets, name, socket);
  (this.freeSockets[name] ??= []).push(socket);
}

class AgentMembers extends EventEmitter {
  declare static defaultMaxSockets: number;
  declare options: AgentOptions;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Table<Waiting>;
  declare sockets: Table<HttpSocket>;
  declare freeSockets: Table<HttpSocket>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare agentKeepAliveTimeoutBuffer: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: string;

  constructor(_options?: AgentOptions) {
    super();
  }

  createConnection(...args: unknown[]): HttpSocket | undefined {
    return require<typeof import('../net')>('../net').createConnection(...args);
  }

  getName({ host, port, localAddress, family, socketPath }: RequestOptions = {}): string {
    let name = (host || 'localhost') + ':' + (port || '') + ':' + (localAddress || '');
    if (family === 4 || family === 6) name += ':' + family;
    return socketPath ? name + ':' + socketPath : name;
  }

  addRequest(request: Waiting, given: RequestOptions, port?: number, localAddress?: string): void {
    if (typeof given === 'string') given = { host: given, port, localAddress };
    const own = this.options;
    const isNamedByRequest =
      this.getName === plainName && !(own.host || own.port || own.localAddress || own.family || own.socketPath);
    const options = isNamedByRequest ? given : withAgentOptions(this, request, given);
    const name = this.getName(options);
    const free = this.freeSockets[name];
    let socket: HttpSocket | undefined;
    if (free) {
      do socket = this.scheduling === 'fifo' ? free.shift() : free.pop();
      while (socket?.destroyed);
      if (free.length === 0) delete this.freeSockets[name];
    }
    if (socket) {
      const highWaterMark = own.highWaterMark ?? given.highWaterMark;
      if (highWaterMark != null) socket._writableState.highWaterMark = highWaterMark;
      this.reuseSocket(socket, request);
      giveSocket(this, request, socket);
      (this.sockets[name] ??= []).push(socket);
    } else if ((this.sockets[name]?.length ?? 0) < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, made) =>
        made && !error ? giveSocket(this, request, made) : request.onSocket(made, error),
      );
    } else {
      request[kOptions] = withAgentOptions(this, request, given);
      (this.requests[name] ??= []).push(request);
      if (this.totalSocketCount >= this.maxTotalSockets) Object.values(this.freeSockets)[0]?.[0]?.destroy();
    }
  }

  createSocket(request: ClientRequest, given: RequestOptions, callback: Created): void {
    const options: AgentOptions & { _agentKey?: string; encoding?: null; keepAliveInitialDelay?: number } =
      withAgentOptions(this, request, given);
    const name = this.getName(options);
    options._agentKey = name;
    options.encoding = null;
    options.timeout = request.timeout || this.options.timeout || undefined;
    if (this.keepAlive) Object.assign(options, { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs });
    let isCreated = false;
    const created: Created = (error, socket) => {
      if (isCreated) return;
      isCreated = true;
      if (error || !socket) return callback(error);
      (this.sockets[name] ??= []).push(socket);
      this.totalSocketCount++;
      watchSocket(this, socket, options, name);
      callback(null, socket);
    };
    const socket = this.createConnection(options, created);
    if (socket) created(null, socket);
  }

  /** Forgets the socket, and lets a request that waits have its place. */
  removeSocket(socket: HttpSocket, options: RequestOptions): void {
    const name = this.getName(options);
    removeFrom(this.sockets, name, socket);
    if (!socket.writable) removeFrom(this.freeSockets, name, socket);
    const origin = this.requests[name] ? name : Object.keys(this.requests).find((each) => !this.sockets[each]?.length);
    const next = origin === undefined ? undefined : this.requests[origin]?.[0];
    if (!next) return;
    this.createSocket(next, next[kOptions] ?? options, (error, made) => {
      if (made && !error) return void made.emit('free');
      removeFrom(this.requests, origin as string, next);
      next.onSocket(made, error);
    });
  }

  keepSocketAlive(socket: HttpSocket): boolean {
    socket.setKeepAlive(true, this.keepAliveMsecs);
    socket.unref();
    let timeout = this.options.timeout || 0;
    // The socket is given up a little before the server says that it will be.
    const allowed =
      ((socket._httpMessage as ClientRequest | null)?._serverKeepsAlive ?? Number.POSITIVE_INFINITY) -
      this.agentKeepAliveTimeoutBuffer;
    if (allowed < timeout) timeout = Math.max(allowed, 0);
    if ((socket.timeout ?? 0) !== timeout) socket.setTimeout(timeout);
    return allowed > 0;
  }

  reuseSocket(socket: HttpSocket, request: ClientRequest): void {
    request.reusedSocket = true;
    socket.ref();
  }

  destroy(): void {
    for (const socket of socketsOf(this)) socket.destroy();
  }
}

const plainName = AgentMembers.prototype.getName;
AgentMembers.defaultMaxSockets = Number.POSITIVE_INFINITY;

export type Agent = AgentMembers;
export const Agent = callable(function create(this: Agent, given?: AgentOptions): unknown {
  if (!(this instanceof create)) return Reflect.construct(create, [given]);
  EventEmitter.call(this);
  // `path` is the request's, and would be taken for that of a Unix socket.
  const options = (this.options = { ...given, noDelay: given?.noDelay ?? true, path: null });
  this.defaultPort = options.defaultPort || 80;
  this.protocol = options.protocol || 'http:';
  this.requests = Object.create(null);
  this.sockets = Object.create(null);
  this.freeSockets = Object.create(null);
  this.keepAlive = options.keepAlive || false;
  this.keepAliveMsecs = options.keepAliveMsecs || 1000;
  const buffer = options.agentKeepAliveTimeoutBuffer as number;
  this.agentKeepAliveTimeoutBuffer = Number.isFinite(buffer) && buffer >= 0 ? buffer : 1000;
  this.maxSockets = options.maxSockets || Agent.defaultMaxSockets;
  this.maxFreeSockets = options.maxFreeSockets || 256;
  this.maxTotalSockets = options.maxTotalSockets ?? Number.POSITIVE_INFINITY;
  this.totalSocketCount = 0;
  this.scheduling = options.scheduling || 'lifo';
  validateOneOf(this.scheduling, 'scheduling', ['fifo', 'lifo']);
  validateNumber(this.maxTotalSockets, 'maxTotalSockets', 1);
  if (options.proxyEnv) refuseProxy(options.proxyEnv, this.protocol, "An agent's proxyEnv");
  this.on('free', onFree).on('newListener', relayKeyLog);
}, AgentMembers);
Object.defineProperty(Agent, 'name', { value: 'Agent' });

export function newGlobalAgent(Class: new (options: AgentOptions) => Agent): Agent {
  if (!rules.globalAgentKeepsAlive) return new Class({});
  const agent = new Class({ keepAlive: true, scheduling: 'lifo', timeout: 5000 });
  if (binding('system').variable('NODE_USE_ENV_PROXY') === '1')
    refuseProxy(require<typeof import('../process')>('../process').env, agent.protocol, 'NODE_USE_ENV_PROXY');
  return agent;
}
