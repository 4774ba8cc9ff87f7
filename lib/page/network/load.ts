/** Loads a URL for a page or its workers: a file beside the page, `data:`, `blob:`, or HTTP. Redirects are followed. */
import { exchange, exchangeAndWait, withoutFragment } from '../../web/fetch/exchange';
import type { Answer, Answered, Bytes, Exchange, Question } from '../../web/fetch/types';

/** A missing file has the status 404. */
export type Loaded = Answer<Bytes>;

const get = (url: string, kind: string, usesCors = false): Question => ({
  url: withoutFragment(url),
  method: 'GET',
  headers: [],
  body: null,
  kind,
  mode: usesCors ? 'cors' : 'no-cors',
  credentials: usesCors ? 'same-origin' : 'include',
});

/** `done` runs in a task. `kind` is one word for reports, such as 'script'. */
export function loadWhole(url: string, kind: string, done: Answered<Bytes>, usesCors = false): Exchange {
  let abort = exchange(get(url, kind, usesCors), (result) => {
    if (result instanceof Error) return done(result);
    const { body } = result;
    if (body.whole) return done({ ...result, body: body.whole });
    abort = () => body.cancel();
    body.readAll((bytes) => done({ ...result, body: bytes }), done as (error: unknown) => void);
  }).abort;
  return { abort: () => abort() };
}

/** Throws a TypeError if the network fails. */
export function loadSync(url: string): Loaded {
  const result = exchangeAndWait(get(url, 'load'));
  if (result instanceof Error) throw new TypeError(`Failed to load ${url}: ${result.message}`);
  return result;
}
