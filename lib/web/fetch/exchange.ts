/** Sends a request by the host's way, and follows redirects: https://fetch.spec.whatwg.org/#http-redirect-fetch */
import type { Answer, Answered, Bytes, Exchange, Question, Transport } from './types';

const transport = binding('loop').host.fetchTransport();
const { send } = transport;

const MOST_REDIRECTS = 20;

export const isRedirect = (status: number) => status === 307 || status === 308 || (status >= 301 && status <= 303);

/** The request that a redirect asks for, why it cannot be made, or undefined if the answer stands. */
function nextQuestion(
  question: Question,
  { status, headers }: Answer<unknown>,
  count: number,
): Question | Error | undefined {
  if (!isRedirect(status) || question.redirect === 'manual') return undefined;
  if (question.redirect === 'error') return new Error('unexpected redirect');
  const location = headers.find(([name]) => name === 'location')?.[1];
  if (location === undefined) return undefined;
  const { URL }: typeof import('../url') = require('../url');
  const text = binding('text');
  const url = URL.parse(text.decode(text.encode(location, 'latin1')), question.url);
  if (!url || !/^https?:$/.test(url.protocol)) return new Error('a redirect must lead to an HTTP URL');
  if (count === MOST_REDIRECTS) return new Error('redirect count exceeded');
  if ((url.username || url.password) && (question.mode ?? 'cors') === 'cors')
    return new Error('cross origin not allowed for request mode "cors"');
  url.hash = url.username = url.password = '';
  const next = { ...question, url: url.href, parsed: url };
  const drop = (names: RegExp) => (next.headers = next.headers.filter(([name]) => !names.test(name)));
  if (status === 303 ? next.method !== 'HEAD' : status < 303 && next.method === 'POST') {
    next.method = 'GET';
    next.body = null;
    drop(/^content-(?:encoding|language|length|location|type)$/i);
  }
  if (url.origin !== new URL(question.url).origin) {
    drop(/^(?:authorization|proxy-authorization|cookie)$/i);
    next.isForeign = true;
  }
  next.referrerPolicy =
    headers
      .findLast(([name]) => name === 'referrer-policy')?.[1]
      .split(/\s*,\s*/)
      .at(-1) || next.referrerPolicy;
  return next.body && !ArrayBuffer.isView(next.body) ? new Error('a stream cannot be sent again') : next;
}

/** On Node, a request belongs to the origin that it starts at. */
function placed(question: Question): Question {
  if (binding('loop').scope === 'node' || !question.url.startsWith('http')) return question;
  question.isForeign ||= !require<typeof import('../url/site')>('../url/site').isSameOrigin(question.url);
  return question;
}

function ask(question: Question, answered: Answered, count: number): Exchange {
  let following: Exchange | undefined;
  const sent = send(question, (result) => {
    if (result instanceof Error) return answered(result);
    result.redirected = count > 0;
    result.isForeign = question.isForeign;
    const next = nextQuestion(question, result, count);
    if (!next) return answered(result.readable ? { ...result, headers: result.readable } : result);
    result.body.cancel();
    if (next instanceof Error) answered(next);
    else following = ask(next, answered, count + 1);
  });
  return { abort: () => (following ?? sent).abort() };
}

export const exchange = (first: Question, answered: Answered): Exchange => ask(placed(first), answered, 0);

/** Only for a page and its workers. */
export function exchangeAndWait(question: Question, count = 0): Answer<Bytes> | Error {
  const result = (transport as Required<Transport>).sendAndWait(placed(question));
  const next = result instanceof Error ? result : nextQuestion(question, result, count);
  return !next ? result : next instanceof Error ? next : exchangeAndWait(next, count + 1);
}

export function withoutFragment(url: string): string {
  const at = url.indexOf('#');
  return at < 0 ? url : url.slice(0, at);
}
