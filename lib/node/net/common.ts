/** What sockets and servers have in common. */
import { hasOption } from '../../base/node-options';

export const faults = (): typeof import('./faults') => require('./faults');

export interface Address {
  address: string;
  family: string;
  port: number;
}

export interface AddressFilter {
  check(address: string, family: string): boolean;
}

/** A string that is no port number. */
const isPath = (value: unknown) => typeof value === 'string' && !(Number(value) >= 0);

/** Reads `(options)`, `(path)` or `(port, host)`, each of which may end with a callback. */
export function normalizeArguments<Options>(args: unknown[]): [Options, (() => void) | null] {
  const { 0: first, 1: second, [args.length - 1]: last } = args;
  const callback = typeof last === 'function' ? (last as () => void) : null;
  if (typeof first === 'object' && first !== null) return [first as Options, callback];
  if (args.length === 0) return [{} as Options, callback];
  const options = isPath(first)
    ? { path: first }
    : typeof second === 'string'
      ? { port: first, host: second }
      : { port: first };
  return [options as Options, callback];
}

export function checkedPort(port: unknown, name: string): number {
  const isNumeric = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  if (isNumeric && Number(port) === (Number(port) & 0xffff)) return Number(port);
  const { describeType }: typeof import('../../base/errors') = require('../../base/errors');
  throw faults().fault('ERR_SOCKET_BAD_PORT', name, describeType(port));
}

/** What `net.setDefaultAutoSelectFamily` and its kin change. */
export const defaults = { autoSelectFamily: !hasOption('--no-network-family-autoselection'), attemptTimeout: 500 };

export function checkedBlockList(list: AddressFilter): AddressFilter {
  const { BlockList }: typeof import('./block-list') = require('./block-list');
  if (BlockList.isBlockList(list)) return list;
  throw faults().invalidArgType('options.blockList', 'net.BlockList', list);
}

/** In whole seconds. */
export function checkedProbeDelay(milliseconds: unknown = 0): number {
  if (typeof milliseconds === 'number') return milliseconds > 0 ? (milliseconds / 1000) | 0 : 0;
  throw faults().invalidArgType('options.keepAliveInitialDelay', 'number', milliseconds);
}
