/** https://fetch.spec.whatwg.org/#http-cors-protocol */
import { isSafelisted, valueIn } from '../../web/fetch/fields';
import type { Answer, Field } from '../../web/fetch/types';
import { currentSite } from '../../web/url/site';
import type { Message } from './lines/http';

const loop = binding('loop');

const SAFE_METHOD = /^(?:GET|HEAD|POST)$/;
const SAFE_TO_READ = /^(?:cache-control|content-(?:language|length|type)|expires|last-modified|pragma)$/;
const USUAL_MAX_AGE = 5;

/** Until when each preflight stands. */
const permits = new Map<string, number>();

const itemsOf = (headers: Field[], name: string) => valueIn(headers, `access-control-${name}`)?.split(/\s*,\s*/) ?? [];
const namesIn = (headers: Field[], name: string) => itemsOf(headers, name).map((item) => item.toLowerCase());

const unsafeNames = (headers: Field[]) =>
  [...new Set(headers.filter((field) => !isSafelisted(field)).map(([name]) => name.toLowerCase()))].sort();

/** A browser says this in its console, and the page learns nothing. */
export function blocked({ method, url }: Message, reason: string): Error {
  loop.write(
    2,
    `rondo: CORS blocks ${method} ${url.href} for ${currentSite().origin}: ${reason}. If the page is served from elsewhere, give --origin.\n`,
  );
  return new Error(`blocked by CORS: ${reason}`);
}

/** Why the page may not read the answer, if so. */
export function objectionTo({ headers }: Answer<unknown>, { usesCookies }: Message): string | undefined {
  const allowed = valueIn(headers, 'access-control-allow-origin');
  if (allowed === null) return 'the answer has no Access-Control-Allow-Origin';
  if (allowed === '*') return usesCookies ? 'the wildcard origin does not go with credentials' : undefined;
  if (allowed !== currentSite().origin) return `the answer allows only ${allowed}`;
  if (usesCookies && valueIn(headers, 'access-control-allow-credentials') !== 'true')
    return 'the answer does not allow credentials';
  return undefined;
}

export function readableFields({ headers }: Answer<unknown>, { usesCookies }: Message): Field[] {
  const exposed = namesIn(headers, 'expose-headers');
  if (!usesCookies && exposed.includes('*')) return headers;
  return headers.filter(([name]) => SAFE_TO_READ.test(name) || exposed.includes(name));
}

export interface Preflight {
  message: Message;
  /** Why the request may not follow, if so. */
  judge(answer: Answer<unknown>): string | undefined;
}

/** What has to be asked first, if anything. `given` are the headers that the page has set. */
export function preflightFor(request: Message, given: Field[]): Preflight | undefined {
  const { method, url, usesCookies } = request;
  const names = unsafeNames(given);
  const key = [method, url.href, usesCookies, names].join(' ');
  if ((SAFE_METHOD.test(method) && names.length === 0) || (permits.get(key) ?? 0) > loop.now()) return undefined;
  const headers: Field[] = [
    ['origin', currentSite().origin],
    ['access-control-request-method', method],
  ];
  if (names.length > 0) headers.push(['access-control-request-headers', names.join()]);
  const covers = (list: string[], item: string) => list.includes(item) || (!usesCookies && list.includes('*'));
  function judge(answer: Answer<unknown>): string | undefined {
    const objection = objectionTo(answer, request);
    if (objection) return `in the preflight, ${objection}`;
    if (answer.status < 200 || answer.status > 299) return `the preflight has the status ${answer.status}`;
    if (!SAFE_METHOD.test(method) && !covers(itemsOf(answer.headers, 'allow-methods'), method))
      return 'the preflight does not allow the method';
    const barred = names.find((name) => !covers(namesIn(answer.headers, 'allow-headers'), name));
    if (barred) return `the preflight does not allow the header ${barred}`;
    permits.set(key, loop.now() + 1000 * Number(itemsOf(answer.headers, 'max-age')[0] ?? USUAL_MAX_AGE));
    return undefined;
  }
  return { message: { method: 'OPTIONS', url, headers, body: null, usesCookies: false }, judge };
}
