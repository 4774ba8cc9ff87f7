/** How Node's `fetch` travels: over rondo's own HTTP client, so that it can reach a server in a simulation too. */
import { faults } from '../net/common';
import { isClassic } from '../stream/base';
import { URL } from '../../web/url';
import type { Agent } from '../http/agent';
import type { IncomingMessage } from '../http/incoming';
import { ClientRequest } from '../http/request';
import type { Failure, StreamLike } from '../stream/types';
import { Download } from '../../web/fetch/download';
import { answerLocally } from '../../web/fetch/local';
import type { Answer, Answered, Bytes, Exchange, Field, Question } from '../../web/fetch/types';

const { queueMicrotask } = binding('loop');

const IDLE_TIMEOUT = 4000;
const MOST_CODINGS = 5;
const Z_SYNC_FLUSH = 2;
const DECODERS: Record<string, string | undefined> = {
  gzip: 'createGunzip',
  'x-gzip': 'createGunzip',
  deflate: 'createInflate',
};

const agents: Record<string, Agent> = {};

function agentFor(protocol: string): Agent {
  const scheme: { Agent: typeof Agent } = protocol === 'https:' ? require('../https') : require('../http');
  return (agents[protocol] ??= new scheme.Agent({
    keepAlive: true,
    timeout: IDLE_TIMEOUT,
  }));
}

function headersOf({ method, headers, body }: Question, host: string): string[] {
  const given: Record<string, string | undefined> = Object.create(null);
  const all = ['host', host, 'connection', method === 'HEAD' ? 'close' : 'keep-alive'];
  for (let i = 0; i < headers.length; i++) {
    const { 0: name, 1: value } = headers[i];
    const key = name.toLowerCase();
    given[key] = value;
    if (key === 'connection') all[3] = value;
    else if (key !== 'host' && key !== 'transfer-encoding' && key !== 'content-length') all.push(name, value);
  }
  if (given.accept === undefined) all.push('accept', '*/*');
  if (given['accept-language'] === undefined) all.push('accept-language', '*');
  if (given['sec-fetch-mode'] === undefined) all.push('sec-fetch-mode', 'cors');
  if (given['user-agent'] === undefined) all.push('user-agent', 'node');
  if (given['accept-encoding'] === undefined) all.push('accept-encoding', given.range ? 'identity' : 'gzip, deflate');
  const isStream = body !== null && !ArrayBuffer.isView(body);
  const length = isStream
    ? given['content-length']
    : (body?.length ?? (method === 'POST' || method === 'PUT' || method === 'PATCH' ? 0 : undefined));
  if (length !== undefined) all.push('content-length', `${length}`);
  else if (isStream) all.push('transfer-encoding', 'chunked');
  return all;
}

/** Node's `fetch` has a name of its own for a connection that ends too soon. */
function causeOf(error: NonNullable<Failure>): Error {
  if (error.code !== 'ECONNRESET' || 'errno' in error) return error;
  return Object.assign(new Error('other side closed'), { name: 'SocketError', code: 'UND_ERR_SOCKET' });
}

function downloadOf(request: ClientRequest, response: IncomingMessage, codings: string): Download {
  let last: StreamLike = response;
  const body = new Download({ pull: () => last.resume(), cancel: () => request.destroy() });
  const fail = (error: NonNullable<Failure>) => body.fail(new TypeError('terminated', { cause: causeOf(error) }));
  response.on('error', fail);
  if (isClassic) response.on('aborted', () => fail(faults().reset('aborted')));
  const decoders = codings ? codings.split(',').map((coding) => DECODERS[coding.trim().toLowerCase()]) : undefined;
  if (decoders && decoders.length <= MOST_CODINGS && decoders.every((name) => typeof name === 'string')) {
    for (const name of decoders.reverse()) {
      // As in browsers, a body that lacks its last bytes is taken as it is.
      last = last.pipe(
        require<Record<string, (options: object) => StreamLike>>('../zlib')
          [name]({ finishFlush: Z_SYNC_FLUSH })
          .on('error', fail),
      );
    }
  }
  last.on('data', (chunk: Bytes) => body.data(chunk) || last.pause());
  last.on('end', () => body.end());
  return body;
}

function answerOf(url: string, request: ClientRequest, response: IncomingMessage): Answer {
  const raw = response.rawHeaders;
  const headers: Field[] = [];
  let codings = '';
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i].toLowerCase();
    headers.push([name, raw[i + 1]]);
    if (name === 'content-encoding') codings += (codings && ',') + raw[i + 1];
  }
  return {
    url,
    status: response.statusCode,
    statusText: response.statusMessage ?? '',
    headers,
    body: downloadOf(request, response, codings),
  };
}

function upload(request: ClientRequest, body: Question['body']): void {
  if (body === null || ArrayBuffer.isView(body)) return void request.end(body);
  const { Readable }: typeof import('../stream/readable') = require('../stream/readable');
  const source = Readable.fromWeb(body).on('error', (error) => request.destroy(error));
  request.on('close', () => source.destroy());
  source.pipe(request);
}

export function send(question: Question, answered: Answered): Exchange {
  let isAnswered = false;
  const answer: Answered = (result) => {
    if (!isAnswered) answered(result);
    isAnswered = true;
  };
  const local = answerLocally(question);
  if (local) {
    const body = new Download({});
    if (!(local instanceof Error)) body.data(local.body);
    body.end();
    queueMicrotask(() => answer(local instanceof Error ? local : { ...local, body }));
    return { abort: () => (isAnswered = true) };
  }
  const { protocol, host, hostname, port, pathname, search } = question.parsed ?? new URL(question.url);
  const request = new ClientRequest({
    host: hostname[0] === '[' ? hostname.slice(1, -1) : hostname,
    port,
    path: pathname + search,
    method: question.method,
    headers: headersOf(question, host),
    _defaultAgent: agentFor(protocol),
  });
  request.on('response', (response) => answer(answerOf(question.url, request, response)));
  request.on('error', (error) => answer(causeOf(error)));
  request.on('close', () => isAnswered || answer(new Error('the server left HTTP')));
  upload(request, question.body);
  return {
    abort() {
      isAnswered = true;
      request.destroy();
    },
  };
}
