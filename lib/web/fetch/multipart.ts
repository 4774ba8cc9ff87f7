/** FormData as a body, and back. */
import { blobBytes, File } from '../blob';
import { FormData } from './form-data';
import { concat } from './download';
import type { Bytes } from './types';

const text = binding('text');
const { fillRandom } = binding('loop');

const withCrlf = (value: string) => value.replace(/\r\n?|\n/g, '\r\n');
const quoted = (name: string) => `"${name.replace(/[\r\n"]/g, encodeURIComponent)}"`;
const utf8 = (latin1: string) => text.decode(text.encode(latin1, 'latin1'));

/** https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#multipart-form-data */
export function encodeForm(form: FormData): [body: Bytes, type: string] {
  const random = new Uint8Array(12);
  fillRandom(random);
  const boundary = `----formdata-${text.decode(random, 'hex')}`;
  const pieces: (string | Bytes)[] = [];
  for (const [name, value] of form.entries()) {
    pieces.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`);
    if (typeof value === 'string') {
      pieces.push(`\r\n\r\n${withCrlf(value)}\r\n`);
    } else {
      const type = value.type || 'application/octet-stream';
      pieces.push(
        `; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`,
        blobBytes(value) as Bytes,
        '\r\n',
      );
    }
  }
  pieces.push(`--${boundary}--\r\n`);
  return [
    concat(pieces.map((piece) => (typeof piece === 'string' ? text.encode(piece) : piece))),
    `multipart/form-data; boundary=${boundary}`,
  ];
}

function parameter(header: string, name: string): string | undefined {
  const found = new RegExp(`;\\s*${name}=(?:"([^"]*)"|([^;\\s]+))`, 'i').exec(header);
  return found?.[1] ?? found?.[2];
}

function addPart(form: FormData, part: string): void {
  const headEnd = part.indexOf('\r\n\r\n');
  const header = (name: string) => new RegExp(`^${name}:[ \\t]*(.*)`, 'im').exec(part.slice(0, headEnd))?.[1];
  const disposition = header('content-disposition') ?? '';
  const [name, fileName] = ['name', 'filename'].map((key) =>
    parameter(utf8(disposition), key)?.replace(/%(?:0A|0D|22)/g, decodeURIComponent),
  );
  if (headEnd < 0 || name === undefined) throw new TypeError('Failed to parse body as FormData.');
  const content = text.encode(part.slice(headEnd + 4), 'latin1');
  form.append(
    name,
    fileName === undefined
      ? text.decode(content)
      : new File([content], fileName, { type: header('content-type') ?? 'text/plain' }),
  );
}

export function decodeForm(bytes: Bytes, type: string): FormData {
  const form = new FormData();
  if (/^application\/x-www-form-urlencoded\b/i.test(type)) {
    const { URLSearchParams }: typeof import('../url') = require('../url');
    for (const [name, value] of new URLSearchParams(text.decode(bytes))) form.append(name, value);
    return form;
  }
  if (!/^multipart\/form-data\b/i.test(type)) {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  const boundary = parameter(type, 'boundary');
  const [, ...parts] = `\r\n${text.decode(bytes, 'latin1')}`.split(`\r\n--${boundary}`);
  if (!boundary || !parts.pop()?.startsWith('--')) throw new TypeError('Failed to parse body as FormData.');
  for (const part of parts) addPart(form, part);
  return form;
}
