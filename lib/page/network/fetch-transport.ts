/** How a page's requests travel: through the world, which has libcurl or a HAR file. */
import { concat, Download } from '../../web/fetch/download';
import { answerLocally } from '../../web/fetch/local';
import type { Answer, Answered, Bytes, Exchange, Field, Question } from '../../web/fetch/types';

const requests = binding('requests');

/** The browser owns these, and ignores what a page sets. */
const FORBIDDEN =
  /^(?:accept-encoding|connection|content-length|cookie|expect|host|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*)$/i;

/** What reports call the resource. */
const labelOf = (url: string) => (url.startsWith('http') ? url.slice(url.indexOf('/', 8)) : url.slice(0, 5));

function describe({ method, url, headers, body }: Question): OutsideRequest {
  const lines = headers.filter(([name]) => !FORBIDDEN.test(name)).map(([name, value]) => `${name}: ${value}\r\n`);
  return [
    method,
    url,
    lines.join(''),
    (body as Bytes | null) ?? (method === 'POST' || method === 'PUT' ? new Uint8Array(0) : null),
  ];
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
function whenArrived(kind: string, url: string, arrived: () => void): Exchange {
  let isWanted = true;
  const request = requests.start(kind, labelOf(url), () => isWanted && arrived());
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
  const body = new Download({ cancel: abort });
  const onEvent = (event: RequestEvent) => {
    if (stage === 'head') {
      stage = 'body';
      answered(
        typeof event === 'string' ? readHead(question.url, event, body) : new Error(`${event ?? 'no response'}`),
      );
    } else if (stage === 'body') {
      if (event === null) body.end();
      else if (Array.isArray(event)) body.fail(new TypeError('Failed to fetch', { cause: new Error(event[0]) }));
      else body.data(event as Bytes);
    }
  };
  const request = requests.start(question.kind, labelOf(question.url), onEvent, describe(question));
  return { abort };
}

export function send(question: Question, answered: Answered): Exchange {
  const { url, kind, body } = question;
  const local =
    answerLocally(question) ??
    (body && !ArrayBuffer.isView(body) ? new Error('a page cannot upload a stream') : undefined);
  if (!local) return sendOutside(question, answered);
  return whenArrived(kind, url, () =>
    answered(local instanceof Error ? local : { ...local, body: localBody(url, local.body) }),
  );
}

export function sendAndWait(question: Question): Answer<Bytes> | Error {
  const local = answerLocally(question);
  if (local) return local;
  const [head, ...rest] = requests.wait(describe(question));
  const end = typeof head === 'string' ? rest.pop() : (head ?? 'no response');
  return end === null ? readHead(question.url, head as string, concat(rest as Bytes[])) : new Error(`${end}`);
}
