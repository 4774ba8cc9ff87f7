/** How a page's requests travel: through the world, which has libcurl or a HAR file, or to its `--server`. */
import { concat, Download } from '../../web/fetch/download';
import { isSafelisted } from '../../web/fetch/fields';
import { answerLocally } from '../../web/fetch/local';
import { cacheFields, objection, refererFields } from '../../web/fetch/policy';
import { currentSite, fileBehind, serverAddressOf } from '../../web/url/site';
import type { Answer, Answered, Bytes, Exchange, Field, Question } from '../../web/fetch/types';
import type { Outgoing } from './server';

const requests = binding('requests');

/** The browser owns these, and ignores what a page sets. */
const FORBIDDEN =
  /^(?:accept-(?:charset|encoding)|access-control-request-(?:headers|method)|connection|content-length|cookie2?|date|dnt|expect|host|keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|via|(?:proxy|sec)-.*)$/i;
const LONGEST_KEPT_ALIVE = 64 * 1024;

/** What reports call the resource. */
const labelOf = (url: string) => (url.startsWith('http') ? url.slice(url.indexOf('/', 8)) : url.slice(0, 5));

function outgoing(question: Question): Outgoing {
  const { method, headers, body, mode, referrer = 'about:client' } = question;
  const given = headers.filter((field) => (mode === 'no-cors' ? isSafelisted(field) : !FORBIDDEN.test(field[0])));
  // The page's address is not the one that its servers know, so it is sent only if the request asks for that.
  const ownAddress = question.referrerPolicy ? currentSite().url : undefined;
  const implied = [
    ...cacheFields(question),
    ...refererFields(question, referrer === 'about:client' ? ownAddress : referrer),
  ];
  const emptyBody = method === 'POST' || method === 'PUT' ? new Uint8Array(0) : null;
  return { given, implied, body: (body as Bytes | null) ?? emptyBody };
}

function describe(question: Question): OutsideRequest {
  const { given, implied, body } = outgoing(question);
  const lines = [...given, ...implied].map(([name, value]) => `${name}: ${value}\r\n`);
  return [question.method, question.url, lines.join(''), body, question.credentials === 'include'];
}

function readHead<Body>(url: string, head: string, body: Body): Answer<Body> {
  const [first, ...lines] = head.trimEnd().split(/\r?\n(?![ \t])/);
  const [, status, statusText = ''] = /^\S+ (\d+)(?: (.*))?/.exec(first) ?? [];
  const fields = lines.map((line): Field => {
    const colon = line.indexOf(':');
    return [
      line.slice(0, colon).toLowerCase(),
      line
        .slice(colon + 1)
        .trim()
        .replace(/\r?\n/g, ''),
    ];
  });
  return { url, status: Number(status), statusText, headers: fields.filter(([name]) => name !== 'set-cookie'), body };
}

/** Calls back at a moment when a response could arrive. */
function whenArrived(kind: string, url: string, arrived: (failure?: Error) => void): Exchange {
  let isWanted = true;
  const request = requests.start(
    kind,
    labelOf(url),
    (event) => isWanted && arrived(Array.isArray(event) ? new Error(event[0]) : undefined),
  );
  return {
    abort() {
      isWanted = false;
      request.cancel();
    },
  };
}

/** The body takes a second arrival, and only if it is read. */
function localBody(url: string, bytes: Bytes): Download {
  let arrival: Exchange | undefined;
  const arrived = () => {
    if (bytes.length > 0) body.data(bytes);
    body.end();
  };
  const body = new Download({
    pull: () => (arrival ??= whenArrived('body', url, arrived)),
    cancel: () => arrival?.abort(),
  });
  body.whole = bytes;
  return body;
}

function sendOutside(question: Question, answered: Answered): Exchange {
  let stage: 'head' | 'body' | 'over' = 'head';
  const abort = () => {
    stage = 'over';
    request.cancel();
  };
  // What no reader has asked for counts against the most that the request reads ahead.
  let unwanted = 0;
  const pull = () => {
    request.consumed(unwanted);
    unwanted = 0;
  };
  const body = new Download({ pull, cancel: abort });
  const onEvent = (event: RequestEvent) => {
    if (stage === 'head') {
      stage = 'body';
      answered(
        typeof event === 'string' ? readHead(question.url, event, body) : new Error(`${event ?? 'no response'}`),
      );
    } else if (stage === 'body') {
      if (event === null) body.end();
      else if (Array.isArray(event)) body.fail(new TypeError('Failed to fetch', { cause: new Error(event[0]) }));
      else {
        unwanted += event.length;
        if (body.data(event as Bytes)) pull();
      }
    }
  };
  const request = requests.start(question.kind, labelOf(question.url), onEvent, describe(question));
  return { abort };
}

/** Of the page's own site, the server gets all but the reading of a file in the folder. */
const isForServer = ({ url, method }: Question) =>
  serverAddressOf(url) !== undefined && !((method === 'GET' || method === 'HEAD') && fileBehind(url));

/** Undefined if it has to go outside, and may. */
function answerHere(question: Question): Answer<Bytes> | Error | undefined {
  const { url, body, keepalive } = question;
  if (body && !ArrayBuffer.isView(body)) return new Error('a page cannot upload a stream');
  if (keepalive && body && body.length > LONGEST_KEPT_ALIVE) return new Error('the body is too long to be kept alive');
  const local = isForServer(question) ? undefined : answerLocally(question);
  return local ?? objection(question, /^\w+:\/\/[^/]*:(\d+)\//.exec(url)?.[1] ?? '');
}

export function send(question: Question, answered: Answered): Exchange {
  const { url, kind } = question;
  const local = answerHere(question);
  if (!local && isForServer(question))
    return require<typeof import('./server')>('./server').sendToServer(question, outgoing(question), answered);
  if (!local) return sendOutside(question, answered);
  return whenArrived(kind, url, (failure) =>
    answered(failure ?? (local instanceof Error ? local : { ...local, body: localBody(url, local.body) })),
  );
}

export function sendAndWait(question: Question): Answer<Bytes> | Error {
  const local = answerHere(question);
  if (local) return local;
  if (isForServer(question))
    binding('loop').refuse(`a synchronous request cannot reach the --server, and there is one for ${question.url}.`);
  const [head, ...rest] = requests.wait(describe(question));
  const end = typeof head === 'string' ? rest.pop() : (head ?? 'no response');
  return end === null ? readHead(question.url, head as string, concat(rest as Bytes[])) : new Error(`${end}`);
}
