import { exportLate } from '../../base/late';
import { defaults, faults, normalizeArguments } from './common';
import type { ConnectOptions } from './connect';
import { Server as ServerClass, type ServerOptions } from './server';
import { Socket as SocketClass, type SocketOptions } from './socket';
import type { Listener } from '../stream/types';
import { validateBoolean, validateInt32 } from '../../base/validate';

const { ipVersion } = binding('sockets');

export type Server = ServerClass;
export const Server = ServerClass;
export type Socket = SocketClass;
export const Socket = SocketClass;
export const Stream = SocketClass;

export function createServer(options?: ServerOptions | Listener, listener?: Listener): Server {
  return new ServerClass(options, listener);
}

export function connect(...args: unknown[]): Socket {
  const normalized = normalizeArguments<ConnectOptions & SocketOptions>(args);
  const options = normalized[0];
  const socket = new SocketClass(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(normalized);
}

export const createConnection = connect;
export const _normalizeArgs = normalizeArguments;

export const isIP = (input: unknown): number => ipVersion(String(input));
export const isIPv4 = (input: unknown): boolean => ipVersion(String(input)) === 4;
export const isIPv6 = (input: unknown): boolean => ipVersion(String(input)) === 6;

export const getDefaultAutoSelectFamily = () => defaults.autoSelectFamily;
export const getDefaultAutoSelectFamilyAttemptTimeout = () => defaults.attemptTimeout;

export function setDefaultAutoSelectFamily(value: boolean): void {
  validateBoolean(value, 'value');
  defaults.autoSelectFamily = value;
}

export function setDefaultAutoSelectFamilyAttemptTimeout(value: number): void {
  validateInt32(value, 'value', 1);
  defaults.attemptTimeout = Math.max(value, 10);
}

export function BoundSocket(): never {
  throw faults().unsupported('net.BoundSocket');
}

exportLate(exports, (): typeof import('./block-list') => require('./block-list'), ['BlockList', 'SocketAddress']);
