/** https://url.spec.whatwg.org/#host-parsing. Each function gives null for failure. */
import { CONTROL_SET, percentDecode, percentEncode } from './percent';

interface Idna {
  toASCII(domain: string, options: object): string | null;
  toUnicode(domain: string, options: object): { domain: string };
}

const idna = (): Idna => require('tr46');
const IDNA_OPTIONS = { checkBidi: true, checkJoiners: true };

function parseIpv4Number(text: string): number {
  if (/^0x[\da-f]*$/.test(text)) return Number.parseInt(`0${text.slice(2)}`, 16);
  if (/^0[0-7]*$/.test(text)) return Number.parseInt(text, 8);
  return /^[1-9]\d*$/.test(text) ? Number(text) : Number.NaN;
}

function parseIpv4(text: string): string | null {
  const numbers = text.replace(/\.$/, '').split('.').map(parseIpv4Number);
  const last = numbers.pop() as number;
  if (numbers.length > 3 || !numbers.every((number) => number < 256) || !(last < 256 ** (4 - numbers.length)))
    return null;
  const address = numbers.reduce((sum, number, at) => sum + number * 256 ** (3 - at), last);
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');
}

function parseIpv6(input: string): string | null {
  const text = input.replace(/(?<=:)(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})$/, (dotted) => {
    const [a, b, c, d] = dotted.split('.').map(Number);
    return Math.max(a, b, c, d) > 255 ? dotted : `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
  });
  const [head, tail, extra] = text.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (extra || (tail ? missing < 1 : missing !== 0)) return null;
  const pieces = [...head, ...new Array(missing).fill('0'), ...(tail ?? [])];
  if (!pieces.every((piece) => /^[\da-f]{1,4}$/i.test(piece))) return null;

  const full = `:${pieces.map((piece) => Number.parseInt(piece, 16).toString(16)).join(':')}:`;
  const longest = (full.match(/(?::0){2,}:/g) ?? []).reduce((best, run) => (run.length > best.length ? run : best), '');
  return `[${(longest ? full.replace(longest, '::') : full).replace(/^:(?!:)|(?<!:):$/g, '')}]`;
}

export function domainToAscii(domain: string): string | null {
  return /[^\0-\x7f]/.test(domain) ? idna().toASCII(domain, IDNA_OPTIONS) : domain.toLowerCase();
}

export function domainToUnicode(domain: string): string {
  return domain.includes('xn--') ? idna().toUnicode(domain, IDNA_OPTIONS).domain : domain;
}

export function parseHost(text: string, isSpecial: boolean): string | null {
  if (text[0] === '[') return text.endsWith(']') ? parseIpv6(text.slice(1, -1)) : null;
  if (!isSpecial) return /[\0\t\n\r #/:<>?@[\\\]^|]/.test(text) ? null : percentEncode(text, CONTROL_SET);
  const domain = domainToAscii(percentDecode(text));
  if (!domain || /[\0- #%/:<>?@[\\\]^|\x7f]/.test(domain)) return null;
  return /(?:^|\.)(?:\d+|0x[\da-f]*)\.?$/.test(domain) ? parseIpv4(domain) : domain;
}
