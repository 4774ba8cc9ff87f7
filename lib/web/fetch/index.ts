/** https://fetch.spec.whatwg.org/#fetch-method */
import { Body, kBody } from './body';
import { exchange, isRedirect, withoutFragment } from './exchange';
import type { Answer, Bytes, Question } from './types';
import { listFields } from './headers';
import { ownClients } from './own-clients';
import { Request, type RequestInit, settingsOf, signalOf, urlOf } from './request';
import { hasNoBody, makeResponse, type Response } from './response';

const isNode = binding('loop').scope === 'node';

const OPAQUE = { url: '', status: 0, statusText: '' };

function responseOf(question: Question, answer: Answer): Response {
  const { url, status, statusText, redirected, isForeign, headers, body } = answer;
  const isOpaqueRedirect = !isNode && question.redirect === 'manual' && isRedirect(status);
  if (isOpaqueRedirect || (isForeign && question.mode === 'no-cors')) {
    body.cancel();
    return makeResponse(
      isOpaqueRedirect ? { ...OPAQUE, type: 'opaqueredirect', url } : { ...OPAQUE, type: 'opaque' },
      [],
      null,
    );
  }
  const hasBody = question.method !== 'HEAD' && !hasNoBody(status);
  if (!hasBody) body.onSettled?.();
  return makeResponse(
    { type: isForeign ? 'cors' : 'basic', url, status, statusText, redirected },
    headers,
    hasBody ? new Body(body) : null,
  );
}

/** The response is held back until all of its body has come. */
function checkIntegrity(
  response: Response,
  integrity: string,
  pass: (response: Response) => void,
  fail: (cause: unknown) => void,
) {
  const { hasIntegrity }: typeof import('./integrity') = require('./integrity');
  const judge = (bytes: Bytes) => {
    if (!hasIntegrity(bytes, integrity)) return fail(new Error('integrity mismatch'));
    response[kBody] = new Body(bytes);
    pass(response);
  };
  if (response[kBody]) response[kBody].read(judge, fail);
  else fail(new Error('there is no body whose integrity could be checked'));
}

/** @global node window worker enumerable */
export function fetch(input: unknown, init: RequestInit | undefined = undefined): Promise<Response> {
  return new Promise((resolve, reject) => {
    const request = new Request(input, init);
    const signal = signalOf(request);
    signal?.throwIfAborted();
    const { url, method, headers } = request;
    const question: Question = {
      ...settingsOf(request),
      url: withoutFragment(url),
      parsed: urlOf(request),
      method,
      headers: listFields(headers),
      body: request[kBody]?.take() ?? null,
      kind: 'fetch',
      bodySource: typeof init?.body === 'string' ? init.body : undefined,
    };

    let answer: Answer | undefined;
    const fail = (cause: unknown) => {
      forgetSignal?.();
      reject(new TypeError(isNode ? 'fetch failed' : 'Failed to fetch', { cause }));
    };
    const pending = exchange(question, (result) => {
      if (result instanceof Error) return fail(result);
      answer = result;
      result.body.onSettled = forgetSignal;
      const response = responseOf(question, result);
      if (question.integrity) checkIntegrity(response, question.integrity, resolve, fail);
      else resolve(response);
    });
    const abort = () => {
      reject(signal?.reason);
      if (answer) answer.body.fail(signal?.reason);
      else pending.abort();
    };
    const forgetSignal = signal ? require<typeof import('../abort')>('../abort').onAbort(signal, abort) : undefined;
  });
}
ownClients.add(fetch);
