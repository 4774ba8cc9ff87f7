/** Hands a request to a dispatcher of the program's, such as undici's MockAgent. https://undici.nodejs.org/#/docs/api/Dispatcher */
import { Readable } from '../stream/readable';
import type { URL } from '../../web/url';
import { valueIn } from '../../web/fetch/fields';
import type { Answered, Bytes, Dispatcher, Exchange, Field, Question } from '../../web/fetch/types';
import { downloadOf } from './decoding';

const text = binding('text');

type Raw = string | Bytes;

export interface Controller {
  rawHeaders?: (Raw | Raw[])[] | object | null;
  abort(reason: unknown): void;
  pause(): void;
  resume(): void;
}

const latin1 = (raw: Raw) => (ArrayBuffer.isView(raw) ? text.decode(raw, 'latin1') : `${raw}`);

export function fieldsOf(raw: Controller['rawHeaders'], parsed: object | undefined): Field[] {
  const list: (Raw | Raw[])[] = Array.isArray(raw) ? raw : Object.entries(parsed ?? {}).flat();
  const fields: Field[] = [];
  for (let i = 0; i < list.length; i += 2)
    for (const value of [list[i + 1]].flat()) fields.push([latin1(list[i] as Raw).toLowerCase(), latin1(value)]);
  return fields;
}

async function* chunksOf(body: NonNullable<Question['body']>): AsyncGenerator<unknown> {
  if (ArrayBuffer.isView(body)) yield body;
  else yield* body as AsyncIterable<unknown>;
}

export function optionsFor(method: string, url: URL, sent: string[]): object {
  const headers: Record<string, string> = {};
  for (let i = 0; i < sent.length; i += 2) if (sent[i] !== 'transfer-encoding') headers[sent[i]] = sent[i + 1];
  return { origin: url.origin, path: url.pathname + url.search, method, headers, maxRedirections: 0 };
}

export function dispatch(
  dispatcher: Dispatcher,
  question: Question,
  url: URL,
  sent: string[],
  answer: Answered,
): Exchange {
  let controller: Controller | undefined;
  let source: Readable | undefined;
  let abortion: unknown;
  const abort = (reason: unknown = new Error('The request was aborted')) => {
    abortion = reason;
    controller?.abort(reason);
  };
  const fail = (error: Error) =>
    source ? void source.destroy(error) : answer(error instanceof Error ? error : new Error(`${error}`));
  const handler = {
    onRequestStart(given: Controller) {
      controller = given;
      if (abortion) given.abort(abortion);
    },
    onResponseStart(given: Controller, status: number, parsed: object | undefined, statusText = '') {
      if (status < 200) return;
      const headers = fieldsOf(given?.rawHeaders, parsed);
      source = new Readable({ read: () => given?.resume() });
      const body = downloadOf(source, valueIn(headers, 'content-encoding'), abort);
      answer(body instanceof Error ? body : { url: question.url, status, statusText, headers, body });
    },
    onResponseData(given: Controller, chunk: Bytes) {
      if (source?.push(chunk) === false) given.pause();
    },
    onResponseEnd: () => void source?.push(null),
    onResponseError: (_: Controller, error: Error) => fail(error),
  };

  const { method, body, bodySource } = question;
  const chunks = body && chunksOf(body);
  const options = optionsFor(method, url, sent);
  try {
    // A mock matches the body as the program gave it.
    dispatcher.dispatch({ ...options, body: dispatcher.isMockActive ? body && (bodySource ?? body) : chunks }, handler);
  } catch (error) {
    fail(error as Error);
  }
  return { abort: () => abort() };
}
