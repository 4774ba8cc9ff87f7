/** `net.BlockList` and `net.SocketAddress`. */
import { codedError, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateArray, validateInt32, validateObject, validateString, validateUint32 } from '../../base/validate';
import { URL } from '../../web/url';
import { INSPECT } from '../../web/webidl';
import { checkedPort } from './common';

const { ipVersion } = binding('sockets');
const { markAsUncloneable } = binding('ports');

/** Where IPv4 lies within IPv6. */
const MAPPED = 0xffffn << 32n;

function checkedFamily(family: unknown): 'ipv4' | 'ipv6' {
  const name = typeof family === 'string' ? family.toLowerCase() : family;
  if (name === 'ipv4' || name === 'ipv6') return name;
  throw invalidArgValue('options.family', family);
}

function toNumber(address: string): bigint {
  const join = (parts: string[], bits: bigint, prefix: string) =>
    parts.reduce((sum, part) => (sum << bits) | BigInt(prefix + part), 0n);
  if (ipVersion(address) === 4) return MAPPED | join(address.split('.'), 8n, '');
  const groups = shortest(address).split('::');
  const [start, end = []] = groups.map((half) => (half ? half.split(':') : []));
  return join([...start, ...Array(8 - start.length - end.length).fill('0'), ...end], 16n, '0x');
}

/** The address with no zone, and only in hexadecimal. */
const shortest = (address: string) => new URL(`http://[${address.split('%')[0]}]`).hostname.slice(1, -1);

/** As the system writes it. */
function spell(address: string): string {
  if (ipVersion(address) === 4) return address;
  const number = toNumber(address);
  if (number >> 32n !== MAPPED >> 32n) return shortest(address);
  return `::ffff:${[24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 255n).join('.')}`;
}

type Inspect = (value: object, options: object) => string;

interface AddressFields {
  address: string;
  port: number;
  family: 'ipv4' | 'ipv6';
  flowlabel: number;
}

export class SocketAddress {
  readonly #fields: AddressFields;

  constructor(options: Partial<Record<keyof AddressFields, unknown>> = {}) {
    validateObject(options, 'options');
    markAsUncloneable(this);
    const family = checkedFamily(options.family === undefined ? 'ipv4' : options.family);
    const { address = family === 'ipv4' ? '127.0.0.1' : '::', port = 0, flowlabel = 0 } = options;
    validateString(address, 'options.address');
    validateUint32(flowlabel, 'options.flowlabel');
    if (`ipv${ipVersion(address)}` !== family) throw codedError(Error, 'ERR_INVALID_ADDRESS', 'Invalid socket address');
    const label = family === 'ipv6' ? flowlabel & 0xfffff : 0;
    this.#fields = { address: spell(address), port: checkedPort(port, 'options.port'), family, flowlabel: label };
  }

  static isSocketAddress = (value: unknown): value is SocketAddress =>
    Object(value) === value && #fields in (value as object);

  static parse(input: string): SocketAddress | undefined {
    validateString(input, 'input');
    const { hostname = '', port = 0 } = URL.parse(`http://${input}`) ?? {};
    const address = hostname.replace(/^\[|\]$/g, '');
    const version = ipVersion(address);
    return version ? new SocketAddress({ address, family: `ipv${version}`, port: Number(port) }) : undefined;
  }

  get address() {
    return this.#fields.address;
  }

  get port() {
    return this.#fields.port;
  }

  get family() {
    return this.#fields.family;
  }

  get flowlabel() {
    return this.#fields.flowlabel;
  }

  toJSON(): AddressFields {
    return { ...this.#fields };
  }

  [INSPECT](depth: number, options: object, inspect: Inspect) {
    return depth < 0 ? '[SocketAddress]' : `SocketAddress ${inspect(this.toJSON(), options)}`;
  }
}

type Given = string | SocketAddress;

interface Rule {
  text: string;
  first: bigint;
  last: bigint;
}

function toSocketAddress(address: Given, family: string, name: string): SocketAddress {
  if (SocketAddress.isSocketAddress(address)) return address;
  validateString(address, name);
  validateString(family, 'family');
  return new SocketAddress({ address, family });
}

const label = ({ family, address }: SocketAddress) => `IPv${family.at(-1)} ${address}`;

function addressRule(address: Given, family: string, name = 'address'): Rule {
  const only = toSocketAddress(address, family, name);
  const number = toNumber(only.address);
  return { text: `Address: ${label(only)}`, first: number, last: number };
}

function rangeRule(start: Given, end: Given, family: string): Rule {
  const [from, to] = [toSocketAddress(start, family, 'start'), toSocketAddress(end, family, 'end')];
  return { text: `Range: ${label(from)}-${to.address}`, first: toNumber(from.address), last: toNumber(to.address) };
}

function subnetRule(network: Given, prefix: number, family: string): Rule {
  const base = toSocketAddress(network, family, 'network');
  const bits = base.family === 'ipv4' ? 32 : 128;
  validateInt32(prefix, 'prefix', 0, bits);
  const rest = (1n << BigInt(bits - prefix)) - 1n;
  const last = toNumber(base.address) | rest;
  return { text: `Subnet: ${label(base)}/${prefix}`, first: last ^ rest, last };
}

function cidrRule(cidr: unknown, name = 'cidr'): Rule {
  validateString(cidr, name);
  const [, address, prefix] = /^(.*)\/(.*)$/.exec(cidr) ?? [];
  if (address === undefined) throw invalidArgValue('cidr', cidr, 'must contain a prefix length (e.g. "10.0.0.0/8")');
  if (!/^(0|-?[1-9]\d*)$/.test(prefix)) throw invalidArgValue('cidr', cidr, 'prefix length must be a valid integer');
  return subnetRule(address, Number(prefix), address.includes(':') ? 'ipv6' : 'ipv4');
}

const kindOf = ({ text }: Rule) => text.slice(0, text.indexOf(':'));

export class BlockList {
  static PRIVATE_RANGES = Object.freeze(
    '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 127.0.0.0/8 ::1/128 169.254.0.0/16 fe80::/10 fc00::/7'.split(' '),
  );

  /** Single addresses are found at once, however many there are. */
  readonly #addresses = new Map<bigint, Rule>();
  #spans: Rule[] = [];

  constructor() {
    // A copy would silently have no rules.
    markAsUncloneable(this);
  }

  static isBlockList = (value: unknown) => Object(value) === value && #spans in (value as object);

  addAddress(address: Given, family = 'ipv4'): void {
    const rule = addressRule(address, family);
    this.#addresses.set(rule.first, rule);
  }

  addAddresses(addresses: Given[], family = 'ipv4'): void {
    validateArray(addresses, 'addresses');
    validateString(family, 'family');
    const rules = addresses.map((address, index) => addressRule(address, family, `addresses[${index}]`));
    for (const rule of rules) this.#addresses.set(rule.first, rule);
  }

  addRange(start: Given, end: Given, family = 'ipv4'): void {
    const rule = rangeRule(start, end, family);
    if (rule.first > rule.last) throw invalidArgValue('start', start, 'must come before end');
    this.#spans.push(rule);
  }

  addSubnet(network: Given, prefix: number, family = 'ipv4'): void {
    this.#spans.push(subnetRule(network, prefix, family));
  }

  addCIDR(cidr: string): void {
    this.#spans.push(cidrRule(cidr));
  }

  addCIDRs(cidrs: string[]): void {
    validateArray(cidrs, 'cidrs');
    this.#spans = this.#spans.concat(cidrs.map((cidr, index) => cidrRule(cidr, `cidrs[${index}]`)));
  }

  removeAddress(address: Given, family = 'ipv4'): void {
    this.#addresses.delete(addressRule(address, family).first);
  }

  removeRange(start: Given, end: Given, family = 'ipv4'): void {
    this.#remove(rangeRule(start, end, family));
  }

  removeSubnet(network: Given, prefix: number, family = 'ipv4'): void {
    this.#remove(subnetRule(network, prefix, family));
  }

  removeCIDR(cidr: string): void {
    this.#remove(cidrRule(cidr));
  }

  #remove(gone: Rule): void {
    this.#spans = this.#spans.filter(
      (rule) => rule.first !== gone.first || rule.last !== gone.last || kindOf(rule) !== kindOf(gone),
    );
  }

  clear(): void {
    this.#addresses.clear();
    this.#spans = [];
  }

  check(address: Given, family = 'ipv4'): boolean {
    if (!SocketAddress.isSocketAddress(address)) {
      validateString(address, 'address');
      validateString(family, 'family');
      if (ipVersion(address) !== (family.toLowerCase() === 'ipv4' ? 4 : 6)) return false;
    }
    const number = toNumber(typeof address === 'string' ? address : address.address);
    return this.#addresses.has(number) || this.#spans.some(({ first, last }) => first <= number && number <= last);
  }

  get rules(): string[] {
    const spans = Object.groupBy(this.#spans.toReversed(), kindOf);
    return [...[...this.#addresses.values()].reverse(), ...(spans.Subnet ?? []), ...(spans.Range ?? [])].map(
      ({ text }) => text,
    );
  }

  get size(): number {
    return this.#addresses.size + this.#spans.length;
  }

  toJSON(): string[] {
    return this.rules;
  }

  /** As on Node, a line that is no rule is passed over. */
  fromJSON(data: string | string[]): void {
    const lines: unknown = typeof data === 'string' ? JSON.parse(data) : data;
    if (!Array.isArray(lines) || lines.some((line) => typeof line !== 'string'))
      throw invalidArgType('data', ['string', 'string[]'], lines);
    for (const line of lines) {
      const [, kind, family, address, more] =
        /(Address|Range|Subnet): (IPv[46]) ([\da-fA-F:.]+)(?:[-/]([\da-fA-F:.]+))?/.exec(line) ?? [];
      if (kind === 'Address' && ipVersion(address)) this.addAddress(address, family);
      else if (kind === 'Range' && more) this.addRange(address, more, family);
      else if (kind === 'Subnet' && more) this.addSubnet(address, Number(more), family);
    }
  }

  [INSPECT](depth: number, options: object, inspect: Inspect) {
    return depth < 0 ? '[BlockList]' : `BlockList ${inspect({ rules: this.rules }, options)}`;
  }
}
