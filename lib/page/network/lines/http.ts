/** One HTTP/1.1 request on a line of its own, with the page's cookies. */
import { concat } from '../../../web/fetch/download';
import type { Answer, Bytes, Field } from '../../../web/fetch/types';
import type { URL } from '../../../web/url';
import { cookiesFor, storeCookie } from '../../cookies';
import { FACTS } from '../../navigator';
import { Line, type LineReader } from './line';

const http = binding('http');

/** Chromium's. */
const HEAD_LIMIT = 256 * 1024;
const MOST_FIELDS = 100_000;
const SWITCHING = 101;

export interface Message {
  method: string;
  url: URL;
  headers: Field[];
  body: Bytes | null;
  usesCookies: boolean;
}

/** `ended` is the last, whether a head has come or not. After a switch of protocols, all that follows is `data`. */
export interface ResponseReader extends LineReader {
  head(answer: Answer<undefined>): void;
}

function encode({ method, url, headers, body, usesCookies }: Message): Bytes {
  const has = (wanted: string) => headers.some(([name]) => name.toLowerCase() === wanted);
  const usual: Field[] = [
    ['connection', 'keep-alive'],
    ['accept', '*/*'],
    ['accept-language', FACTS.language],
  ];
  const fields: Field[] = [
    ['host', url.host],
    ['user-agent', FACTS.userAgent],
    ...usual.filter(([name]) => !has(name)),
    ...headers.filter(([name]) => name.toLowerCase() !== 'user-agent'),
  ];
  const text = binding('text');
  const cookies = usesCookies && cookiesFor(url);
  if (cookies) fields.push(['cookie', text.decode(text.encode(cookies), 'latin1')]);
  if (body) fields.push(['content-length', `${body.length}`]);
  const lines = fields.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  const head = text.encode(`${method} ${url.pathname}${url.search} HTTP/1.1\r\n${lines}\r\n`, 'latin1');
  return body ? concat([head, body]) : head;
}

function readHead(parser: HttpParser, { url, usesCookies }: Message): Answer<undefined> {
  const head = { statusCode: 0, statusMessage: '', _lines: '' };
  parser.describe(head);
  const text = binding('text');
  const list = http.listFields(head._lines, MOST_FIELDS);
  const headers: Field[] = [];
  for (let i = 0; i < list.length; i += 2) {
    const name = list[i].toLowerCase();
    if (name !== 'set-cookie') headers.push([name, list[i + 1]]);
    else if (usesCookies) storeCookie(text.decode(text.encode(list[i + 1], 'latin1')), url);
  }
  return { url: url.href, status: head.statusCode, statusText: head.statusMessage, headers, body: undefined };
}

/** A browser keeps a few lines open, and so the server does not hear of a close after each answer. */
const MOST_IDLE = 6;
const idle: (StreamHandle | undefined)[] = [];

export function ask(message: Message, reader: ResponseReader): Line {
  const parser = http.createParser(true, HEAD_LIMIT, MOST_FIELDS, 0);
  let stage: 'head' | 'body' | 'switched' | 'over' = 'head';
  const end = (error?: Error) => {
    if (stage === 'over') return;
    stage = 'over';
    if (error) line.close();
    else if (idle.push(line.detach()) > MOST_IDLE) idle.shift()?.close();
    reader.ended(error);
  };
  const takeHead = () => {
    const answer = readHead(parser, message);
    if (answer.status < 200 && answer.status !== SWITCHING) return;
    stage = answer.status === SWITCHING ? 'switched' : 'body';
    if (message.method === 'HEAD') parser.skipBody();
    reader.head(answer);
    const rest = answer.status === SWITCHING && parser.takeRest();
    if (rest && rest.length > 0) reader.data(rest as Bytes);
  };
  const parse = () => {
    while (stage === 'head' || stage === 'body') {
      const part = parser.next();
      if (part === undefined || part === false) return;
      if (part === null) end(new Error(parser.error()[1]));
      else if (typeof part === 'number') takeHead();
      else if (typeof part !== 'string') reader.data(part as Bytes);
      else if (stage === 'body') end();
    }
  };
  const Kind: typeof Line =
    message.url.protocol === 'https:' ? require<typeof import('./secure-line')>('./secure-line').SecureLine : Line;
  const line = new Kind({
    data(bytes) {
      if (stage === 'switched') return reader.data(bytes);
      parser.feed(bytes);
      parse();
    },
    ended(error) {
      parser.end();
      if (!error) parse();
      end(error ?? (stage === 'switched' ? undefined : new Error('the server closed the connection')));
    },
  });
  line.open(message.url, () => line.write(encode(message)));
  return line;
}
