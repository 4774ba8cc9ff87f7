/** What `dns` and `dns/promises` share. */
import { validateBoolean, validateNumber, validateOneOf, validateString } from '../../base/validate';
import { watchers } from '../../base/watchers';

const sockets = binding('sockets');
const { nextTick } = binding('loop');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');

/** getaddrinfo's flags on Linux. */
export const HINTS = { V4MAPPED: 8, ALL: 16, ADDRCONFIG: 32 };
const ORDERS = ['verbatim', 'ipv4first', 'ipv6first'] as const;
const ERRNOS: Record<string, number> = { ENOTFOUND: -3008, EAI_AGAIN: -3001, EAI_FAIL: -3004, EAI_MEMORY: -3006 };

type Order = (typeof ORDERS)[number];
let defaultOrder: Order = 'verbatim';

export interface Found {
  address: string;
  family: number;
}

export interface LookupOptions {
  family?: number | string;
  hints?: number;
  all?: boolean;
  verbatim?: boolean;
  order?: Order;
}

function readOptions(given: LookupOptions | number | null | undefined) {
  if (typeof (given ?? 0) !== 'number' && typeof given !== 'object')
    throw errors().invalidArgType('options', ['integer', 'object'], given);
  const options = typeof given === 'number' ? { family: given } : (given ?? {});
  const family = options.family === 'IPv4' ? 4 : options.family === 'IPv6' ? 6 : (options.family ?? 0);
  const hints = options.hints ?? 0;
  const order =
    options.order ?? (options.verbatim === undefined ? defaultOrder : options.verbatim ? 'verbatim' : 'ipv4first');
  validateNumber(hints, 'options.hints');
  validateBoolean(options.all ?? false, 'options.all');
  validateBoolean(options.verbatim ?? false, 'options.verbatim');
  validateOneOf(family, typeof given === 'number' ? 'family' : 'options.family', [0, 4, 6]);
  validateOneOf(order, 'options.order', ORDERS);
  if (hints & ~(HINTS.V4MAPPED | HINTS.ALL | HINTS.ADDRCONFIG)) throw errors().invalidArgValue('hints', hints);
  return { family: family as number, hints, order, all: !!options.all };
}

/** The result is a list only if `all` was asked for. */
export function lookUp(
  hostname: string,
  given: LookupOptions | number | null | undefined,
  done: (error: Error | null, result?: Found | Found[]) => void,
): void {
  if (hostname) validateString(hostname, 'hostname');
  const { family, hints, order, all } = readOptions(given);
  if (!hostname) throw errors().invalidArgValue('hostname', hostname, 'must be a non-empty string');
  if (hostname.includes('\0'))
    throw errors().invalidArgValue('hostname', hostname, 'must be a string without null bytes');
  const isNumeric = sockets.ipVersion(hostname) > 0;
  const measurement = isNumeric
    ? undefined
    : watchers.measure?.('dns', 'lookup', { hostname, family, hints, verbatim: order === 'verbatim', order });
  const finish = (result: string[] | string) => {
    if (typeof result === 'string') {
      const details = { errno: ERRNOS[result], code: result, syscall: 'getaddrinfo', hostname };
      return done(Object.assign(new Error(`getaddrinfo ${result} ${hostname}`), details));
    }
    const found = result.map((address) => ({ address, family: sockets.ipVersion(address) }));
    if (order !== 'verbatim') found.sort((a, b) => (order === 'ipv4first' ? a.family - b.family : b.family - a.family));
    done(null, all ? found : found[0]);
    measurement?.({ addresses: result });
  };
  if (isNumeric) nextTick(finish, [hostname]);
  else sockets.lookup(hostname, family, hints, finish);
}

const QUERIES = ['', '4', '6', 'Any', 'Caa', 'Cname', 'Mx', 'Naptr', 'Ns', 'Ptr', 'Soa', 'Srv', 'Tlsa', 'Txt'];
const ABSENT = [
  ...QUERIES.map((type) => `resolve${type}`),
  'reverse',
  'lookupService',
  'getServers',
  'setServers',
  'Resolver',
];
const CODES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT FILE
  NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;

/** Adds what both modules have. Queries need a DNS client, which rondo lacks. */
export function addCommonExports(target: Record<string, unknown>): void {
  for (const name of ABSENT) {
    target[name] = function () {
      throw errors().unsupported(`dns.${name}`);
    };
  }
  for (const name of CODES.split(/\s+/)) target[name] = `E${name}`;
  target.EOF = 'EOF';
  target.getDefaultResultOrder = () => defaultOrder;
  target.setDefaultResultOrder = (order: unknown) => {
    validateOneOf(order, 'dnsOrder', ORDERS);
    defaultOrder = order;
  };
}
