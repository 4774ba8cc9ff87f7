/** `net.BlockList` and `net.SocketAddress`. */
import { codedError, invalidArgType, invalidArgValue } from '../../base/errors';
import { validateInteger, validateString } from '../../base/validate';
import { checkedPort } from './common';

const { ipVersion } = binding('sockets');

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
  const [, groups, dotted] = /^(.*?)((?:\d+\.){3}\d+)?(?:%.*)?$/.exec(address) as RegExpExecArray;
  const [start, end = []] = (dotted ? `${groups}0:0` : groups).split('::').map((half) => (half ? half.split(':') : []));
  const all = [...start, ...Array(8 - start.length - end.length).fill('0'), ...end];
  return join(all, 16n, '0x') | (dotted ? toNumber(dotted) ^ MAPPED : 0n);
}

export class SocketAddress {
  readonly address: string;
  readonly family: 'ipv4' | 'ipv6';
  readonly port: number;
  readonly flowlabel: number;

  constructor(options: { address?: string; family?: string; port?: number; flowlabel?: number } = {}) {
    this.family = checkedFamily(options.family ?? 'ipv4');
    this.address = options.address ?? (this.family === 'ipv4' ? '127.0.0.1' : '::');
    this.port = checkedPort(options.port ?? 0, 'options.port');
    this.flowlabel = options.flowlabel ?? 0;
    validateString(this.address, 'options.address');
    if (`ipv${ipVersion(this.address)}` !== this.family)
      throw codedError(Error, 'ERR_INVALID_ADDRESS', 'Invalid socket address');
  }

  static isSocketAddress = (value: unknown) => value instanceof SocketAddress;

  static parse(input: string): SocketAddress | undefined {
    validateString(input, 'input');
    const [, v6, v4, port = 0] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(input) ?? [];
    const isValid = ipVersion(v6 ?? v4) === (v6 ? 6 : 4) && Number(port) < 65536;
    return isValid
      ? new SocketAddress({ address: v6 ?? v4, family: v6 ? 'ipv6' : 'ipv4', port: Number(port) })
      : undefined;
  }
}

type Given = string | SocketAddress;

function toSocketAddress(address: Given, family: string, name: string): SocketAddress {
  if (address instanceof SocketAddress) return address;
  if (typeof address !== 'string') throw invalidArgType(name, 'string', address);
  return new SocketAddress({ address, family });
}

const label = ({ family, address }: SocketAddress) => `IPv${family.at(-1)} ${address}`;

export class BlockList {
  readonly #rules: { text: string; first: bigint; last: bigint }[] = [];

  static isBlockList = (value: unknown) => value instanceof BlockList;

  addAddress(address: Given, family = 'ipv4'): void {
    const only = toSocketAddress(address, family, 'address');
    this.#rules.unshift({
      text: `Address: ${label(only)}`,
      first: toNumber(only.address),
      last: toNumber(only.address),
    });
  }

  addRange(start: Given, end: Given, family = 'ipv4'): void {
    const [from, to] = [toSocketAddress(start, family, 'start'), toSocketAddress(end, family, 'end')];
    const [first, last] = [toNumber(from.address), toNumber(to.address)];
    if (first > last) throw invalidArgValue('start', start, 'must come before end');
    this.#rules.unshift({ text: `Range: ${label(from)}-${to.address}`, first, last });
  }

  addSubnet(network: Given, prefix: number, family = 'ipv4'): void {
    const base = toSocketAddress(network, family, 'network');
    const bits = base.family === 'ipv4' ? 32 : 128;
    validateInteger(prefix, 'prefix', 0, bits);
    const rest = (1n << BigInt(bits - prefix)) - 1n;
    const last = toNumber(base.address) | rest;
    this.#rules.unshift({ text: `Subnet: ${label(base)}/${prefix}`, first: last ^ rest, last });
  }

  check(address: Given, family = 'ipv4'): boolean {
    if (typeof address === 'string' && `ipv${ipVersion(address)}` !== family.toLowerCase()) return false;
    const number = toNumber(toSocketAddress(address, family, 'address').address);
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }
}
