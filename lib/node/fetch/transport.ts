/** How Node's `fetch` travels: over rondo's own HTTP client, so that it can reach a server in a simulation too. */
import EventEmitter = require('../events');
import { faults } from '../net/common';
import { rules } from '../stream/base';
import { URL } from '../../web/url';
import type { Agent } from '../http/agent';
import type { IncomingMessage } from '../http/incoming';
import { ClientRequest } from '../http/request';
import { Download } from '../../web/fetch/download';
import { isTrustworthy } from '../../web/fetch/fields';
import { answerLocally } from '../../web/fetch/local';
import { cacheFields, objection, refererFields } from '../../web/fetch/policy';
import type { Answer, Answered, Dispatcher, Exchange, Field, Question } from '../../web/fetch/types';
import { causeOf, downloadOf } from './decoding';

const { queueMicrotask } = binding('loop');

const IDLE_TIMEOUT = 4000;
const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.2');

const agents: Record<string, Agent | undefined> = {};

function agentFor(protocol: string): Agent {
  const known = agents[protocol];
  if (known) return known;
  const scheme: { Agent: typeof Agent } = protocol === 'https:' ? require('../https') : require('../http');
  return (agents[protocol] = new scheme.Agent({
    keepAlive: true,
    timeout: IDLE_TIMEOUT,
    proxyEnv:
      binding('system').variable('NODE_USE_ENV_PROXY') === '1' ? require<{ env: object }>('../process').env : undefined,
  }));
}

export function requestFor(method: string, url: URL, headers: string[]): ClientRequest {
  const { protocol, hostname, port, pathname, search } = url;
  return new ClientRequest({
    host: hostname[0] === '[' ? hostname.slice(1, -1) : hostname,
    port,
    path: pathname + search,
    method,
    headers,
    _defaultAgent: agentFor(protocol),
  });
}

export const dispatcherFor = (question: Question): Dispatcher | undefined =>
  question.dispatcher ?? (globalThis as { [GLOBAL_DISPATCHER]?: Dispatcher })[GLOBAL_DISPATCHER];

/** They start with the two that belong to the connection. */
export function headersOf(question: Question, url: URL): string[] {
  const { method, headers, body, mode = 'cors', referrer } = question;
  const given: Record<string, string | undefined> = Object.create(null);
  const all = ['host', url.host, 'connection', method === 'HEAD' ? 'close' : 'keep-alive'];
  for (let i = 0; i < headers.length; i++) {
    const { 0: name, 1: value } = headers[i];
    const key = name.toLowerCase();
    given[key] = value;
    if (key === 'connection') all[3] = value;
    else if (
      key !== 'host' &&
      (key !== 'sec-fetch-mode' || !isTrustworthy(url)) &&
      key !== 'transfer-encoding' &&
      key !== 'content-length'
    )
      all.push(name, value);
  }
  if (given.accept === undefined) all.push('accept', '*/*');
  if (given['accept-language'] === undefined) all.push('accept-language', '*');
  if (referrer !== 'about:client') all.push(...refererFields(question, referrer).flat());
  if (isTrustworthy(url)) all.push('sec-fetch-mode', mode);
  if (given['user-agent'] === undefined) all.push('user-agent', 'node');
  for (const field of cacheFields(question)) all.push(...field);
  const codings = given.range ? 'identity' : url.protocol === 'https:' ? 'br, gzip, deflate, zstd' : 'gzip, deflate';
  if (given['accept-encoding'] === undefined) all.push('accept-encoding', codings);
  const isStream = body !== null && !ArrayBuffer.isView(body);
  const length = isStream
    ? given['content-length']
    : (body?.length ?? (method === 'POST' || method === 'PUT' || method === 'PATCH' ? 0 : undefined));
  if (length !== undefined) all.push('content-length', `${length}`);
  else if (isStream) all.push('transfer-encoding', 'chunked');
  return all;
}

function answerOf(url: string, request: ClientRequest, response: IncomingMessage): Answer | Error {
  const raw = response.rawHeaders;
  const headers: Field[] = [];
  let codings = '';
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i].toLowerCase();
    headers.push([name, raw[i + 1]]);
    if (name === 'content-encoding') codings += (codings && ',') + raw[i + 1];
  }
  const body = downloadOf(response, codings, () => request.destroy());
  if (body instanceof Error) return body;
  if (!rules.abortsDestroy) response.on('aborted', () => response.emit('error', faults().reset('aborted')));
  return { url, status: response.statusCode, statusText: response.statusMessage ?? '', headers, body };
}

function upload(request: ClientRequest, body: Question['body']): void {
  if (body === null || ArrayBuffer.isView(body)) return void request.end(body);
  const { Readable }: typeof import('../stream/readable') = require('../stream/readable');
  const source = Readable.fromWeb(body).on('error', (error) => request.destroy(error));
  request.on('close', () => source.destroy());
  source.pipe(request);
}

/** Without their cycles they are freed at once, and the next exchange gets memory that is still in the cache. */
function forget(request: ClientRequest, response: IncomingMessage): void {
  request.res = null;
  request.removeAllListeners();
  // A readable's own method would take a tick.
  EventEmitter.prototype.removeAllListeners.call(response);
}

export function send(question: Question, answered: Answered): Exchange {
  let isAnswered = false;
  const answer: Answered = (result) => {
    if (isAnswered) return;
    isAnswered = true;
    if (result instanceof Error || result.status !== 407) return answered(result);
    result.body.cancel();
    answered(new Error('proxy authentication required'));
  };
  const answerSoon: Answered = (result) => queueMicrotask(() => answer(result));
  const url = question.parsed ?? new URL(question.url);
  const local = answerLocally(question) ?? objection(question, url.port);
  if (local) {
    const body = new Download({});
    if (!(local instanceof Error)) body.data(local.body);
    body.end();
    answerSoon(local instanceof Error ? local : { ...local, body });
    return { abort: () => (isAnswered = true) };
  }
  const headers = headersOf(question, url);
  const dispatcher = dispatcherFor(question);
  if (dispatcher) {
    const { dispatch }: typeof import('./dispatcher') = require('./dispatcher');
    return dispatch(dispatcher, question, url, headers.slice(4), answerSoon);
  }
  const request = requestFor(question.method, url, headers);
  request.on('response', (response) => answer(answerOf(question.url, request, response)));
  request.on('error', (error) => answer(causeOf(error)));
  request.on('close', () => {
    if (!isAnswered) answer(new Error('the server left HTTP'));
    else if (request.res?.readableEnded) forget(request, request.res);
  });
  upload(request, question.body);
  return {
    abort() {
      isAnswered = true;
      request.destroy();
    },
  };
}
