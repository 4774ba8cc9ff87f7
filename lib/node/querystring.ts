import { percentDecodeBytes } from '../web/url/percent';

export type Query = Record<string, string | string[]>;
type Convert = (text: string) => string;

function unescapeBuffer(text: string, decodesSpaces?: boolean) {
  return binding('buffer').create(percentDecodeBytes(decodesSpaces ? text.replaceAll('+', ' ') : text).buffer);
}

function unescapeText(text: string, decodesSpaces?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return unescapeBuffer(text, decodesSpaces).toString();
  }
}

function escapeText(value: unknown): string {
  const text = `${value}`;
  if (text.isWellFormed()) return encodeURIComponent(text);
  // Node takes any surrogate for the first of a pair, with whatever follows it.
  const paired = text.replace(/[\ud800-\udfff]./gs, (pair) =>
    String.fromCharCode(0xd800 | (pair.charCodeAt(0) & 0x3ff), 0xdc00 | (pair.charCodeAt(1) & 0x3ff)),
  );
  if (paired.isWellFormed()) return encodeURIComponent(paired);
  const { codedError }: typeof import('../base/errors') = require('../base/errors');
  throw codedError(URIError, 'ERR_INVALID_URI', 'URI malformed');
}

function primitiveText(value: unknown): string {
  if (typeof value === 'string') return value;
  return Number.isFinite(value) || typeof value === 'bigint' || typeof value === 'boolean' ? `${value}` : '';
}

function stringifyQuery(
  query: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: Convert },
) {
  if (typeof query !== 'object' || query === null) return '';
  const convert: Convert =
    typeof options?.encodeURIComponent === 'function' ? options.encodeURIComponent : (exports.escape as Convert);
  const fields = [];
  const entries = Object.entries(query);
  for (let i = 0; i < entries.length; i++) {
    const { 0: key, 1: value } = entries[i];
    const name = convert(key) + (equals || '=');
    if (!Array.isArray(value)) fields.push(name + convert(primitiveText(value)));
    else for (const item of value) fields.push(name + convert(primitiveText(item)));
  }
  return fields.join(separator || '&');
}

function decoderFor(custom: unknown): Convert {
  const convert = (typeof custom === 'function' ? custom : exports.unescape) as Convert;
  if (convert === unescapeText) {
    return (text) => (text.includes('%') ? unescapeText(text.replaceAll('+', ' ')) : text.replaceAll('+', ' '));
  }
  return (text) => {
    try {
      return text && convert(text.replaceAll('+', '%20'));
    } catch {
      return unescapeText(text, true);
    }
  };
}

interface ParseOptions {
  maxKeys?: number;
  decodeURIComponent?: Convert;
}

function parseQuery(text: unknown, separator?: string, equals?: string, options?: ParseOptions): Query {
  const query: Query = Object.create(null);
  if (typeof text !== 'string') return query;
  const most = typeof options?.maxKeys === 'number' ? options.maxKeys : 1000;
  const convert = decoderFor(options?.decodeURIComponent);
  const mark = `${equals || '='}`;
  for (const field of text.split(`${separator || '&'}`, most > 0 && most < 2 ** 32 ? most : undefined)) {
    if (field === '') continue;
    const at = field.indexOf(mark);
    const key = convert(at < 0 ? field : field.slice(0, at));
    const value = at < 0 ? '' : convert(field.slice(at + mark.length));
    const present = query[key];
    if (Array.isArray(present)) present.push(value);
    else query[key] = present === undefined ? value : [present, value];
  }
  return query;
}

export {
  unescapeBuffer,
  unescapeText as unescape,
  escapeText as escape,
  stringifyQuery as stringify,
  stringifyQuery as encode,
  parseQuery as parse,
  parseQuery as decode,
};
