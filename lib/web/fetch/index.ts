/** https://fetch.spec.whatwg.org/#fetch-method */
import { Body, kBody } from './body';
import { exchange, isRedirect, withoutFragment } from './exchange';
import type { Answer, Question } from './types';
import { listFields } from './headers';
import { Request, type RequestInit, signalOf, urlOf } from './request';
import { hasNoBody, makeResponse, type Response } from './response';

const isNode = binding('loop').scope === 'node';

function typeOf(url: string): string {
  const isOwn =
    isNode || !url.startsWith('http') || require<typeof import('../url/site')>('../url/site').isSameOrigin(url);
  return isOwn ? 'basic' : 'cors';
}

function responseOf(question: Question, { url, status, statusText, redirected, headers, body }: Answer): Response {
  if (!isNode && question.redirect === 'manual' && isRedirect(status)) {
    body.cancel();
    return makeResponse({ type: 'opaqueredirect', url, status: 0, statusText: '' }, [], null);
  }
  const hasBody = question.method !== 'HEAD' && !hasNoBody(status);
  if (!hasBody) body.onSettled?.();
  return makeResponse(
    { type: typeOf(url), url, status, statusText, redirected },
    headers,
    hasBody ? new Body(body) : null,
  );
}

/** @global node window worker enumerable */
export function fetch(input: unknown, init: RequestInit | undefined = undefined): Promise<Response> {
  return new Promise((resolve, reject) => {
    const request = new Request(input, init);
    const signal = signalOf(request);
    signal?.throwIfAborted();
    const { url, method, headers, redirect } = request;
    const question = {
      url: withoutFragment(url),
      parsed: urlOf(request),
      method,
      headers: listFields(headers),
      body: request[kBody]?.take() ?? null,
      kind: 'fetch',
      redirect,
    };

    let answer: Answer | undefined;
    const pending = exchange(question, (result) => {
      if (result instanceof Error) {
        forgetSignal?.();
        return reject(new TypeError(isNode ? 'fetch failed' : 'Failed to fetch', { cause: result }));
      }
      answer = result;
      result.body.onSettled = forgetSignal;
      resolve(responseOf(question, result));
    });
    const abort = () => {
      reject(signal?.reason);
      if (answer) answer.body.fail(signal?.reason);
      else pending.abort();
    };
    const forgetSignal = signal ? require<typeof import('../abort')>('../abort').onAbort(signal, abort) : undefined;
  });
}
