/**
 * Answers a simulation's outside requests from a HAR file (http://www.softwareishard.com/blog/har-12-spec/).
 * src/world/simulated/network/recording.c calls this, and ends the run with any string that it throws.
 */
import { URL } from '../url';
import { readText } from '../../base/files';
import { type Content, isSameBody, type PostData, savedBytes } from './har-body';

const text = binding('text');
const http = binding('http');

interface Entry {
  request: { method: string; url: string; postData?: PostData; bodySize?: number };
  response: {
    status: number;
    statusText?: string;
    headers?: { name: string; value: string }[];
    content?: Content;
    bodySize?: number;
  };
}

/** A HAR file holds bodies decoded and whole, so what these said no longer holds. */
const FRAMING = /^(?:content-encoding|content-length|transfer-encoding|connection|keep-alive)$/i;

/** By method, host, port and path. */
let entries: Map<string, Entry[]> | undefined;
const hosts = new Set<string>();
const used = new Set<Entry>();

/** A program may reach its own machine by name or by number. */
const hostOf = (name: string) =>
  /^(?:127\.0\.0\.1|\[?::1\]?)$/.test(name) ? 'localhost' : name.replace(/[[\]]/g, '').toLowerCase();
const portOf = (url: URL) => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
const keyOf = (method: string, url: URL, port: number) =>
  `${method} ${hostOf(url.hostname)} ${port || portOf(url)} ${url.pathname}${url.search}`;

function readEntries(path: string): Entry[] {
  let listed: unknown;
  try {
    listed = JSON.parse(readText(path))?.log?.entries;
  } catch (error) {
    throw (error as Error).message;
  }
  if (!Array.isArray(listed)) throw 'it has no list at log.entries';
  return listed;
}

function load(path: string): Map<string, Entry[]> {
  if (entries) return entries;
  entries = new Map();
  for (const [index, entry] of readEntries(path).entries()) {
    const url = URL.parse(entry?.request?.url);
    if (
      !url ||
      typeof entry.request.method !== 'string' ||
      !Number.isInteger(entry.response?.status) ||
      !Array.isArray(entry.response.headers ?? [])
    ) {
      throw `entry ${index + 1} needs a request with a method and a url, and a response with a status`;
    }
    const key = keyOf(entry.request.method, url, 0);
    if (entries.has(key)) entries.get(key)?.push(entry);
    else entries.set(key, [entry]);
    hosts.add(`${hostOf(url.hostname)} 0`).add(`${hostOf(url.hostname)} ${portOf(url)}`);
  }
  return entries;
}

/** On any port, if that is 0. */
export function hasHost(path: string, host: string, port: number): boolean {
  load(path);
  return hosts.has(`${hostOf(host)} ${port}`);
}

const headerOf = ({ headers }: Entry['response'], wanted: string) =>
  headers?.find((field) => `${field?.name}`.toLowerCase() === wanted)?.value;

/** Undefined if there was a body, or may have been, and it was not saved. */
function bodyOf(path: string, response: Entry['response']): Uint8Array | undefined {
  const { status, content, bodySize } = response;
  const saved = savedBytes(path, content, headerOf(response, 'content-type') ?? content?.mimeType ?? '');
  if (saved?.length) return saved;
  // Browsers save no body of a redirect, and read none.
  if (status === 205 || (headerOf(response, 'location') && status >= 300 && status < 400)) return new Uint8Array(0);
  const sizes = [content?.size, Number(headerOf(response, 'content-length'))];
  if (sizes.some((size) => (size as number) > 0)) return undefined;
  return (
    saved ?? (sizes.includes(0) || (bodySize === 0 && content?.size === undefined) ? new Uint8Array(0) : undefined)
  );
}

/** The browser's cache asked whether its copy was still good, and gave the page that copy. */
function asSeen(path: string, entry: Entry, all: Entry[]): Entry['response'] {
  const { response } = entry;
  const stored = all.slice(0, all.indexOf(entry)).findLast((each) => each.response.status === 200)?.response;
  const kept = stored?.headers?.filter((field) => headerOf(response, `${field?.name}`.toLowerCase()) === undefined);
  const headers = [...(kept ?? []), ...(response.headers ?? [])];
  const content = savedBytes(path, response.content, '')?.length ? response.content : stored?.content;
  return {
    status: 200,
    statusText: stored?.statusText ?? 'OK',
    headers: headers.filter((field) => !FRAMING.test(field?.name)),
    content,
  };
}

/** `body` is null if the response has none by its nature. */
function serialize({ status, statusText, headers, content }: Entry['response'], body: Uint8Array | null): Uint8Array {
  // Some tools put the values of a repeated header on the lines of one, and HTTP/2 has names that are no tokens.
  const kept = (headers ?? []).filter((field) => http.isToken(field?.name) && !FRAMING.test(field.name));
  const lines = kept.flatMap(({ name, value }) => `${value}`.split(/\r?\n/).map((line) => `${name}: ${line}`));
  if (content?.mimeType && !kept.some(({ name }) => /^content-type$/i.test(name)))
    lines.push(`Content-Type: ${content.mimeType}`);
  if (body) lines.push(`Content-Length: ${body.length}`);
  const cleaned = [`HTTP/1.1 ${status} ${statusText ?? ''}`, ...lines].map((line) =>
    line.replace(/[\0-\x08\n-\x1f\x7f]/g, ' '),
  );
  const head = text.encode(`${cleaned.join('\r\n')}\r\n\r\n`);
  const all = new Uint8Array(head.length + (body?.length ?? 0));
  all.set(head);
  if (body) all.set(body, head.length);
  return all;
}

/**
 * The response as HTTP/1.1; null if the recorded request failed; undefined if there is none. Repeats are used in the
 * order recorded, and the last one from then on.
 */
export function answer(
  path: string,
  method: string,
  href: string,
  port: number,
  body: Uint8Array,
  isConditional: boolean,
): Uint8Array | null | undefined {
  const url = URL.parse(href);
  const candidates = url && load(path).get(keyOf(method, url, port));
  if (!candidates) return undefined;
  const verdicts = candidates.map(({ request }) => isSameBody(path, request, body));
  const wanted = verdicts.includes(true) ? true : undefined;
  const fitting = candidates.filter((_, index) => verdicts[index] === wanted);
  const entry = fitting.find((each) => !used.has(each)) ?? fitting.at(-1);
  if (!entry) throw `it has ${method} ${href} only with another request body`;
  used.add(entry);
  if (entry.response.status < 200) return null;
  const response = entry.response.status === 304 && !isConditional ? asSeen(path, entry, candidates) : entry.response;
  const content =
    method === 'HEAD' || response.status === 204 || response.status === 304 ? null : bodyOf(path, response);
  if (content === undefined) throw `it lacks the body of the answer to ${method} ${href}; save it again, with content`;
  return serialize(response, content);
}
