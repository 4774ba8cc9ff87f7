/** The URLs that need no network: `data:`, `blob:`, and the files beside a page. */
import type { Answer, Bytes, Field, Question } from './types';

const text = binding('text');
const { scope } = binding('loop');

const location = (): typeof import('../url/site') => require('../url/site');

const TYPES: Record<string, string | undefined> = {
  cjs: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  csv: 'text/csv; charset=utf-8',
  gif: 'image/gif',
  htm: 'text/html; charset=utf-8',
  html: 'text/html; charset=utf-8',
  jpeg: 'image/jpeg',
  jpg: 'image/jpeg',
  js: 'text/javascript; charset=utf-8',
  json: 'application/json',
  mjs: 'text/javascript; charset=utf-8',
  png: 'image/png',
  sse: 'text/event-stream',
  svg: 'image/svg+xml',
  txt: 'text/plain; charset=utf-8',
  wasm: 'application/wasm',
  xml: 'application/xml',
};

function answerWith({ url, method }: Question, type: string, body: Bytes, status = 200): Answer<Bytes> {
  const headers: Field[] = [['content-type', type]];
  if (!url.startsWith('data:')) headers.unshift(['content-length', `${body.length}`]);
  return {
    url,
    status,
    statusText: status === 200 ? 'OK' : 'Not Found',
    headers,
    body: method === 'HEAD' ? new Uint8Array(0) : body,
  };
}

/** https://fetch.spec.whatwg.org/#data-urls */
function readData(question: Question): Answer<Bytes> {
  const parts = /^data:\s*([^,#]*?)(;\s*base64)?\s*,([^#]*)/i.exec(question.url);
  if (!parts) throw new Error('a data: URL needs a comma');
  const [, type, isBase64, encoded] = parts;
  const decoded = encoded.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const bytes = isBase64 ? require<typeof import('../base64')>('../base64').atob(decoded) : decoded;
  const fullType = type.startsWith(';')
    ? `text/plain${type}`
    : type.includes('/')
      ? type
      : 'text/plain;charset=US-ASCII';
  return answerWith(
    question,
    fullType.replace(/^[^;]*/, (essence) => essence.toLowerCase()),
    text.encode(bytes, 'latin1'),
  );
}

function readBlob(question: Question): Answer<Bytes> {
  const blob = require<typeof import('../url/object-urls')>('../url/object-urls').resolveObjectURL(question.url);
  if (!blob || question.method !== 'GET') throw new Error('no Blob has that URL');
  const { blobBytes }: typeof import('../blob') = require('../blob');
  return answerWith(question, blob.type, (blobBytes(blob) as Bytes).slice());
}

function readFile(question: Question): Answer<Bytes> {
  const files: typeof import('../../base/files') = require('../../base/files');
  const path = location().fileBehind(question.url);
  if (path === undefined) return answerWith(question, TYPES.txt as string, new Uint8Array(0), 404);
  const extension = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  return answerWith(
    question,
    (Object.hasOwn(TYPES, extension) && TYPES[extension]) || 'application/octet-stream',
    files.readBytes(path) as Bytes,
  );
}

/** Undefined if the answer has to come over HTTP. */
export function answerLocally(question: Question): Answer<Bytes> | Error | undefined {
  const { url } = question;
  try {
    if (scope !== 'node' && location().isSameOrigin(url)) return readFile(question);
    if (url.startsWith('data:')) return readData(question);
    if (url.startsWith('blob:')) return readBlob(question);
  } catch (error) {
    return error as Error;
  }
  return url.startsWith('http:') || url.startsWith('https:') ? undefined : new Error('unknown scheme');
}
