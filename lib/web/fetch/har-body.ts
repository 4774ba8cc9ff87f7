/** The bodies in a HAR file, as they were on the wire. Like ./har, it throws strings. */
import { readBytes } from '../../base/files';
import { charsetOf } from './fields';

const text = binding('text');

export interface Content {
  size?: number;
  text?: string;
  encoding?: string;
  mimeType?: string;
  /** Playwright's: a file beside the HAR file. */
  _file?: string;
}

export interface PostData extends Content {
  params?: { name: string; value?: string }[];
}

const ASCII = /^[\0-\x7f]*$/;

/** The platform can only decode a legacy encoding, so this tries each byte, and each pair that makes a character. */
function invert(decode: (...bytes: number[]) => string): Map<string, number[]> {
  const table = new Map<string, number[]>();
  const note = (...bytes: number[]) => {
    const character = decode(...bytes);
    const isValid = !character.includes('\ufffd');
    if (isValid && !table.has(character)) table.set(character, bytes);
    return isValid;
  };
  for (let first = 0; first < 256; first++)
    if (!note(first)) for (let second = 0x40; second < 256; second++) note(first, second);
  return table;
}

const tables = new Map<string, Map<string, number[]>>();

/** A HAR file holds text as Unicode, whichever charset its headers name. */
function encode(written: string, type: string): Uint8Array {
  const label = charsetOf(type);
  if (!label || /^utf-?8$/i.test(label)) return text.encode(written);
  const { decoderFor }: typeof import('../decoder-for') = require('../decoder-for');
  const decoder = decoderFor(label);
  const { encoding } = decoder;
  if (encoding === 'utf-16le') return text.encode(written, 'utf16le');
  if (encoding === 'utf-16be') return text.encode(written, 'utf16le').map((_, at, bytes) => bytes[at ^ 1]);
  if (encoding === 'utf-8' || ASCII.test(written)) return text.encode(written);
  const table = tables.get(encoding) ?? invert((...bytes) => decoder.decode(new Uint8Array(bytes)));
  tables.set(encoding, table);
  return new Uint8Array(
    [...written].flatMap((character) => {
      const bytes = table.get(character);
      if (!bytes) throw `it has "${character}" in a body, which cannot be written in its charset, ${label}`;
      return bytes;
    }),
  );
}

/** Undefined if none was saved. */
export function savedBytes(path: string, content: Content | undefined, type: string): Uint8Array | undefined {
  if (typeof content?._file === 'string') {
    if (content._file.includes('/')) throw `the body in ${content._file} is not beside it`;
    try {
      return readBytes(path.replace(/[^/]*$/, '') + content._file);
    } catch (error) {
      throw (error as Error).message;
    }
  }
  if (typeof content?.text !== 'string') return undefined;
  return content.encoding === 'base64' ? text.encode(content.text, 'base64') : encode(content.text, type);
}

/** A form's boundary is new each time. */
function comparable(bytes: Uint8Array): string {
  const all = text.decode(bytes, 'latin1');
  const boundary = /^--[^\r\n]+(?=\r\ncontent-disposition:)/i.exec(all)?.[0];
  return boundary ? all.replaceAll(boundary, '--') : all;
}

/** Undefined if the entry says nothing of its request's body. */
export function isSameBody(path: string, request: { postData?: PostData; bodySize?: number }, body: Uint8Array) {
  const { postData, bodySize = -1 } = request;
  const saved = savedBytes(path, postData, '');
  if (saved?.length) return comparable(saved) === comparable(body);
  if (Array.isArray(postData?.params) && postData.params.length > 0) {
    const { URLSearchParams }: typeof import('../url/search-params') = require('../url/search-params');
    const form = new URLSearchParams(postData.params.map(({ name, value }) => [name, value ?? '']));
    return `${form}` === `${new URLSearchParams(text.decode(body))}`;
  }
  if (bodySize > 0) return false;
  return saved || bodySize === 0 ? body.length === 0 : undefined;
}
