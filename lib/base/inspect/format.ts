/** `util.format`. */
import { defaultOptions, type InspectOptions } from './options';
import { formatNumber } from './primitives';

type Options = InspectOptions | undefined;

const { formatPlain } = binding('console');
let inspector: typeof import('./inspect') | undefined;

function inspect(value: unknown, options: Options): string {
  inspector ??= require('./inspect');
  return (inspector as typeof import('./inspect')).inspect(value, options);
}

function number(value: number | bigint, options: Options): string {
  return formatNumber(value, options?.numericSeparator ?? defaultOptions.numericSeparator);
}

/** Whether the program, rather than the language, says how the object becomes a string. */
function hasOwnConversion(value: object): boolean {
  const { classOf } = binding('introspect');
  const methods = [(value as Record<symbol, unknown>)[Symbol.toPrimitive], value.toString];
  const isLanguage = (method: unknown) => typeof method !== 'function' || classOf(method) !== classOf(number);
  return !methods.every(isLanguage) || (value instanceof Uint8Array && value.constructor.name === 'Buffer');
}

function asString(value: unknown, options: Options): string {
  if (typeof value === 'number' || typeof value === 'bigint') return number(value, options);
  if (typeof value !== 'object' || value === null || hasOwnConversion(value)) return String(value);
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function asJson(value: unknown): string {
  try {
    return `${JSON.stringify(value)}`;
  } catch (error) {
    if (error instanceof TypeError && /circular/i.test(error.message)) return '[Circular]';
    throw error;
  }
}

function convert(letter: string, value: unknown, options: Options): string {
  switch (letter) {
    case 's':
      return asString(value, options);
    case 'j':
      return asJson(value);
    case 'O':
      return inspect(value, options);
    case 'o':
      return inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case 'c':
      return '';
  }
  if (typeof value === 'symbol') return 'NaN';
  if (letter === 'f') return number(Number.parseFloat(value as string), options);
  if (typeof value === 'bigint') return number(value, options);
  // biome-ignore lint/correctness/useParseIntRadix: '0x10' is 16 here
  return number(letter === 'd' ? Number(value) : Number.parseInt(value as string), options);
}

export function formatWithOptions(options: Options, args: unknown[]): string {
  const plain = options ? undefined : formatPlain(...args);
  if (plain !== undefined) return plain;
  const first = args[0];
  let used = 0;
  let text = '';
  if (typeof first === 'string') {
    if (args.length === 1) return first;
    used = 1;
    let done = 0;
    for (let at = first.indexOf('%'); at >= 0 && at + 1 < first.length; at = first.indexOf('%', at + 2)) {
      const letter = first[at + 1];
      if (letter !== '%' && (used === args.length || !'sdifjoOc'.includes(letter))) continue;
      text += first.slice(done, at) + (letter === '%' ? '%' : convert(letter, args[used++], options));
      done = at + 2;
    }
    text += first.slice(done);
  }
  for (; used < args.length; used++) {
    const value = args[used];
    text += (used > 0 ? ' ' : '') + (typeof value === 'string' ? value : inspect(value, options));
  }
  return text;
}
