/**
 * Answers a simulation's outside requests from a HAR file (http://www.softwareishard.com/blog/har-12-spec/).
 * src/world/simulated/network/recording.c calls this, and ends the run with any string that it throws.
 */
import { URL } from '../url';
import { readText } from '../../base/files';

const text = binding('text');
const http = binding('http');

interface Entry {
  request: { method: string; url: string; postData?: { text?: string } };
  response: {
    status: number;
    statusText?: string;
    headers?: { name: string; value: string }[];
    content?: { text?: string; encoding?: string; mimeType?: string };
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

function serialize({ status, statusText, headers, content }: Entry['response'], method: string): Uint8Array {
  const body = text.encode(`${content?.text ?? ''}`, content?.encoding === 'base64' ? 'base64' : 'utf8');
  // Some tools put the values of a repeated header on the lines of one, and HTTP/2 has names that are no tokens.
  const kept = (headers ?? []).filter((field) => http.isToken(field?.name) && !FRAMING.test(field.name));
  const lines = kept.flatMap(({ name, value }) => `${value}`.split(/\r?\n/).map((line) => `${name}: ${line}`));
  if (content?.mimeType && !kept.some(({ name }) => /^content-type$/i.test(name)))
    lines.push(`Content-Type: ${content.mimeType}`);
  const hasBody = method !== 'HEAD' && status !== 204 && status !== 304;
  if (hasBody) lines.push(`Content-Length: ${body.length}`);
  const cleaned = [`HTTP/1.1 ${status} ${statusText ?? ''}`, ...lines].map((line) =>
    line.replace(/[\0-\x08\n-\x1f\x7f]/g, ' '),
  );
  const head = text.encode(`${cleaned.join('\r\n')}\r\n\r\n`);
  const all = new Uint8Array(head.length + (hasBody ? body.length : 0));
  all.set(head);
  if (hasBody) all.set(body, head.length);
  return all;
}

/**
 * The response as HTTP/1.1; null if the recorded request failed; undefined if there is none. Entries with the same body
 * are preferred. Repeats are used in the order recorded, and the last one from then on.
 */
export function answer(
  path: string,
  method: string,
  href: string,
  port: number,
  body: string,
): Uint8Array | null | undefined {
  const url = URL.parse(href);
  const candidates = url && load(path).get(keyOf(method, url, port));
  if (!candidates) return undefined;
  const exact = candidates.filter(({ request }) => (request.postData?.text ?? '') === body);
  const fitting = exact.length > 0 ? exact : candidates;
  const entry = fitting.find((each) => !used.has(each)) ?? (fitting.at(-1) as Entry);
  used.add(entry);
  return entry.response.status < 200 ? null : serialize(entry.response, method);
}
