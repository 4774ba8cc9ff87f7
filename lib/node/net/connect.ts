/** How a socket finds its addresses, and tries them in turn. */
import type { Failure } from '../stream/types';
import { validateBoolean, validateInt32, validateString } from '../../base/validate';
import { type Measurement, watchers } from '../../base/watchers';
import { checkedPort, defaults, faults } from './common';
import { attach, beginFlow, kInner, type Socket } from './socket';

const sockets = binding('sockets');
const { nextTick } = binding('loop');
const { startTimer, clearTimeout } = binding('timers');

const ETIMEDOUT = -110;
const EALREADY = -114;
const EISCONN = -106;
/** EACCES, EINVAL, EADDRINUSE and EADDRNOTAVAIL. */
const BIND_ERRNOS = [-13, -22, -98, -99];

interface Found {
  address: string;
  family: number;
}

type Answer = (error: Failure, found: string | Found[], family?: number) => void;

export interface ConnectOptions {
  path?: string | null;
  port?: number | string;
  host?: string;
  localAddress?: string;
  localPort?: number;
  family?: number | string;
  hints?: number;
  timeout?: number;
  autoSelectFamily?: boolean;
  autoSelectFamilyAttemptTimeout?: number;
  lookup?(host: string, options: object, answer: Answer): void;
}

/** One call of `connect`. A Unix socket's path is an address with a port of -1. */
class Attempts {
  #isOver = false;
  #timer: Timeout | undefined;
  #addresses: string[] = [];
  #measurement: Measurement | undefined;
  readonly #errors: Error[] = [];

  constructor(
    readonly socket: Socket,
    readonly options: ConnectOptions,
    readonly port: number,
  ) {
    socket[kInner].attempts = this;
  }

  end(): void {
    this.#isOver = true;
    this.socket[kInner].attempts = undefined;
    clearTimeout(this.#timer);
  }

  fail(error: Error): void {
    if (!this.#isOver) this.socket.destroy(error);
  }

  start(addresses: string[]): void {
    this.#addresses = addresses;
    if (addresses.length > 1) this.socket.autoSelectFamilyAttemptedAddresses = [];
    this.#tryNext();
  }

  #tryNext(): void {
    if (this.#isOver) return;
    const { socket, port, options } = this;
    const address = this.#addresses.shift() as string;
    const family = port < 0 ? undefined : sockets.ipVersion(address);
    if (family && socket.blockList?.check(address, `ipv${family}`)) {
      return void this.#failed(address, faults().fault('ERR_IP_BLOCKED', address));
    }
    socket.autoSelectFamilyAttemptedAddresses?.push(`${address}:${port}`);
    socket.emit('connectionAttempt', address, port < 0 ? undefined : port, family);
    if (this.#isOver) return;
    const { standIn } = socket[kInner];
    if (standIn) return void standIn.connect({ oncomplete: (status) => this.#settled(address, status) }, address, port);
    const localPort = options.localPort ?? 0;
    const from =
      port < 0 ? undefined : options.localAddress || (localPort ? (family === 6 ? '::' : '0.0.0.0') : undefined);
    const handle = sockets.connect(address, port, (status) => this.#settled(address, status), from, localPort);
    if (typeof handle === 'number') return void this.#settled(address, handle);
    attach(socket, handle);
    if (family) this.#measurement = watchers.measure?.('net', 'connect', { host: address, port });
    if (this.#addresses.length === 0) return;
    const patience = Math.max(10, options.autoSelectFamilyAttemptTimeout ?? defaults.attemptTimeout);
    this.#timer = startTimer(() => {
      socket.emit('connectionAttemptTimeout', address, port, family);
      this.#settled(address, ETIMEDOUT);
    }, patience);
  }

  #settled(address: string, status: number): void {
    const { socket } = this;
    clearTimeout(this.#timer);
    if (status < 0) return void this.#failed(address, this.#describe(address, status));
    this.end();
    socket.connecting = false;
    socket._unrefTimer();
    socket.emit('connect');
    socket.emit('ready');
    beginFlow(socket);
    this.#measurement?.();
  }

  #describe(address: string, status: number): Error {
    const {
      port,
      options: { localAddress, localPort },
    } = this;
    if (port < 0) return faults().errnoError(status, 'connect', { address });
    const isBinding = (localAddress || localPort) && !this.socket._handle && BIND_ERRNOS.includes(status);
    if (isBinding) return faults().errnoError(status, 'bind', { address: localAddress, port: localPort || undefined });
    const error = faults().errnoError(status, 'connect', { address, port });
    if (!localAddress || !localPort) return error;
    return Object.assign(error, {
      message: `${error.message} - Local (${localAddress}:${localPort})`,
      localAddress,
      localPort,
    });
  }

  #failed(address: string, error: Error): void {
    const { socket } = this;
    if (this.port >= 0) socket.emit('connectionAttemptFailed', address, this.port, sockets.ipVersion(address), error);
    const errors = this.#errors;
    errors.push(error);
    if (this.#addresses.length === 0) {
      return void this.fail(
        errors.length === 1 ? error : Object.assign(new AggregateError(errors), { code: (errors[0] as Failure)?.code }),
      );
    }
    socket._handle?.close();
    socket._handle = null;
    this.#tryNext();
  }
}

/** RFC 8305: the families take turns, starting with that of the first address. */
function alternate(found: Found[]): string[] {
  const ofFamily = (isFirst: boolean) => found.filter(({ family }) => (family === found[0].family) === isFirst);
  const [first, second] = [ofFamily(true), ofFamily(false)];
  const turns = found.flatMap((_, index) => [first[index], second[index]]);
  return [...new Set(turns.filter(Boolean).map(({ address }) => address))];
}

const isAddress = (address: unknown) => typeof address === 'string' && sockets.ipVersion(address) > 0;

function unusable({ address, family }: Partial<Found>, { host, port }: ConnectOptions): Error {
  if (!isAddress(address)) return faults().fault('ERR_INVALID_IP_ADDRESS', address);
  return Object.assign(faults().fault('ERR_INVALID_ADDRESS_FAMILY', family, host, port), { host, port });
}

function lookUp(attempts: Attempts, host: string): void {
  const { socket, options } = attempts;
  const dns: typeof import('../dns') = require('../dns');
  const family = options.family === 'IPv4' ? 4 : options.family === 'IPv6' ? 6 : options.family;
  const isAnyFamily = family !== 4 && family !== 6;
  const question = { family, hints: options.hints || (isAnyFamily ? dns.ADDRCONFIG : 0) };
  const all = isAnyFamily && !options.localAddress && (options.autoSelectFamily ?? defaults.autoSelectFamily);
  socket._host = host;
  const answer: Answer = (error, result, resultFamily) => {
    const found =
      all && Array.isArray(result) ? result : [{ address: result as string, family: resultFamily as number }];
    for (const each of found) socket.emit('lookup', error, each.address, each.family, host);
    const usable = found.filter(({ address, family }) => isAddress(address) && (family === 4 || family === 6));
    if (!error && usable.length > 0) attempts.start(alternate(usable));
    else nextTick(() => attempts.fail(error ?? unusable(found[0] ?? {}, options)));
  };
  (options.lookup ?? (dns.lookup as NonNullable<ConnectOptions['lookup']>))(
    host,
    all ? { ...question, all } : question,
    answer,
  );
}

function checkOptions(host: string, options: ConnectOptions): number {
  const { port, localAddress, localPort, lookup, autoSelectFamily, autoSelectFamilyAttemptTimeout: patience } = options;
  if (host.includes('\0')) throw faults().invalidArgValue('options.host', host, 'must be a string without null bytes');
  if (autoSelectFamily != null) validateBoolean(autoSelectFamily, 'options.autoSelectFamily');
  if (patience != null) validateInt32(patience, 'options.autoSelectFamilyAttemptTimeout', 1);
  if (localAddress && !sockets.ipVersion(localAddress)) throw faults().fault('ERR_INVALID_IP_ADDRESS', localAddress);
  if (localPort && typeof localPort !== 'number')
    throw faults().invalidArgType('options.localPort', 'number', localPort);
  if (lookup != null && typeof lookup !== 'function')
    throw faults().invalidArgType('options.lookup', 'function', lookup);
  if (port === undefined) return 0;
  if (typeof port === 'number' || typeof port === 'string') return checkedPort(port, 'Port');
  throw faults().invalidArgType('options.port', ['number', 'string'], port);
}

export function connect(socket: Socket, options: ConnectOptions): void {
  const { path } = options;
  watchers.publish?.('net.client.socket', { socket });
  if (options.port === undefined && (path === undefined || path === null)) {
    throw Object.assign(faults().missingArgs('options'), {
      message: 'The "options" or "port" or "path" argument must be specified',
    });
  }
  const host = path || options.host || 'localhost';
  validateString(host, path ? 'options.path' : 'options.host');
  const port = path ? -1 : checkOptions(host, options);
  if (socket.connecting || (socket._handle && socket._handle !== socket[kInner].standIn)) {
    const error = faults().errnoError(socket.connecting ? EALREADY : EISCONN, 'connect', { address: host });
    return void nextTick(() => socket.destroy(error));
  }
  if (socket.destroyed) socket._undestroy();
  socket._unrefTimer();
  socket.connecting = socket[kInner].isOpened = true;
  const attempts = new Attempts(socket, options, port);
  if (path) attempts.start([path]);
  else if (sockets.ipVersion(host)) nextTick(() => attempts.start([host]));
  else lookUp(attempts, host);
}
