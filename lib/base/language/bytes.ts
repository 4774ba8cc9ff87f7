/** Uint8Array to and from base64 and hex: https://tc39.es/proposal-arraybuffer-base64/spec/ */

const native = binding('text');

interface Options {
  alphabet?: string;
  lastChunkHandling?: string;
  omitPadding?: boolean;
}

/** The bytes before any fault, and how much of the text they took. */
interface Parsed {
  bytes: Uint8Array;
  read: number;
  isBad: boolean;
}

function checkArray(self: unknown): asserts self is Uint8Array {
  if (!(self instanceof Uint8Array)) throw new TypeError('The receiver must be a Uint8Array');
}

function checkText(text: unknown): void {
  if (typeof text !== 'string') throw new TypeError('input argument must be a string');
}

function choice(value: string | undefined, choices: string[]): string {
  if (value === undefined || choices.includes(value)) return value ?? choices[0];
  throw new TypeError(`invalid option ${String(value)}`);
}

const alphabetOf = (options?: Options) => choice(options?.alphabet, ['base64', 'base64url']);

function parseHex(text: string, room: number): Parsed {
  checkText(text);
  const wanted = text.length % 2 === 0 ? text.slice(0, room * 2) : '';
  const fault = wanted.search(/[^0-9a-f]/i);
  const bytes = native.encode(fault < 0 ? wanted : wanted.slice(0, fault), 'hex');
  return { bytes, read: bytes.length * 2, isBad: fault >= 0 || text.length % 2 === 1 };
}

/** The position after the first `count` characters that are not white space. */
function positionAfter(text: string, count: number): number {
  let at = 0;
  for (let seen = 0; seen < count; at++) if (text[at] > ' ') seen++;
  return at;
}

function parseBase64(text: string, room: number, options?: Options): Parsed {
  checkText(text);
  const stranger = alphabetOf(options) === 'base64' ? /[^A-Za-z0-9+/]|$/ : /[^\w-]|$/;
  const handling = choice(options?.lastChunkHandling, ['loose', 'strict', 'stop-before-partial']);
  const dense = text.replace(/[\t\n\f\r ]/g, '');
  const count = dense.search(stranger);
  const rest = dense.slice(count);
  const partial = count % 4;
  const upTo = (end: number, isBad: boolean) => ({
    bytes: native.encode(dense.slice(0, end), 'base64'),
    read: positionAfter(text, end),
    isBad,
  });

  const size = Math.floor((count * 3) / 4);
  if (room === 0 || size > room || (size === room && partial === 0 && rest !== ''))
    return upTo(Math.floor(room / 3) * 4, false);
  const isPadded = partial >= 2 && rest === '='.repeat(4 - partial);
  if (!isPadded && (partial > 0 || rest !== '')) {
    const isUnfinished = rest === '' || (partial === 2 && rest === '=');
    if (handling === 'stop-before-partial' && isUnfinished) return upTo(count - partial, false);
    if (handling === 'strict' || rest !== '' || partial === 1) return upTo(count - partial, true);
  }
  const hasSpareBits = isPadded && !(partial === 2 ? 'AQgw' : 'AEIMQUYcgkosw048').includes(dense[count - 1]);
  if (handling === 'strict' && hasSpareBits) return upTo(count - partial, true);
  return { bytes: native.encode(dense, 'base64'), read: text.length, isBad: false };
}

function finish({ bytes, isBad }: Parsed, name: string): Uint8Array {
  if (isBad) throw new SyntaxError(`The input is not valid ${name}`);
  return bytes;
}

function store(target: Uint8Array, parsed: Parsed, name: string): { read: number; written: number } {
  target.set(parsed.bytes);
  return { read: parsed.read, written: finish(parsed, name).length };
}

export const fromHex = (_: unknown, text: string) => finish(parseHex(text, Infinity), 'hex');
export const fromBase64 = (_: unknown, text: string, options?: Options) =>
  finish(parseBase64(text, Infinity, options), 'base64');

export function setFromHex(self: unknown, text: string) {
  checkArray(self);
  return store(self, parseHex(text, self.length), 'hex');
}

export function setFromBase64(self: unknown, text: string, options?: Options) {
  checkArray(self);
  return store(self, parseBase64(text, self.length, options), 'base64');
}

export function toHex(self: unknown): string {
  checkArray(self);
  return native.decode(self, 'hex');
}

export function toBase64(self: unknown, options?: Options): string {
  checkArray(self);
  const text = native.decode(self, alphabetOf(options));
  return options?.omitPadding
    ? text.slice(0, Math.ceil((self.length * 4) / 3))
    : text.padEnd(Math.ceil(self.length / 3) * 4, '=');
}
