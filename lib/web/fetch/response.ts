/** https://fetch.spec.whatwg.org/#response-class */
import { Body, extract, includeBody, kBody } from './body';
import type { Answer, Field } from './types';
import { cloneHeaders, Headers, type HeadersInit, immutableHeaders } from './headers';
import { defineInterface, inspectFields } from '../webidl';

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

type Facts = Omit<Answer, 'body' | 'headers'> & { type: string };

export const hasNoBody = (status: number) =>
  status === 101 || status === 103 || status === 204 || status === 205 || status === 304;

const UNFILLED = Symbol('unfilled');

export let makeResponse: (facts: Facts, headers: Field[] | Headers, body: Body | null) => Response;

/** @global node window worker */
export class Response {
  declare [kBody]: Body | null;
  #facts!: Facts;
  /** Those from the network stay a list until they are looked at. */
  #headers!: Headers | Field[];

  constructor(body: unknown = null, init: ResponseInit | null | undefined = undefined) {
    if (body === UNFILLED) return;
    const status = init?.status === undefined ? 200 : init.status & 0xffff;
    const statusText = `${init?.statusText ?? ''}`;
    if (status < 200 || status > 599)
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (statusText && /[^\t\x20-\x7e\x80-\xff]/.test(statusText)) throw new TypeError('Invalid statusText');
    this.#facts = { type: 'default', url: '', status, statusText };
    this[kBody] = null;
    this.#headers = new Headers(init?.headers);
    if (body !== null) this.#setBody(...extract(body));
  }

  #setBody(content: ReturnType<typeof extract>[0], type?: string): void {
    if (hasNoBody(this.status))
      throw new TypeError(`Response constructor: Invalid response status code ${this.status}`);
    if (type && !this.headers.has('content-type')) this.headers.set('content-type', type);
    this[kBody] = new Body(content);
  }

  static error(): Response {
    return makeResponse({ type: 'error', url: '', status: 0, statusText: '' }, [], null);
  }

  static json(data: unknown, init: ResponseInit | undefined = undefined): Response {
    const json = JSON.stringify(data);
    if (json === undefined) throw new TypeError('Value is not JSON serializable');
    const response = new Response(null, init);
    response.#setBody(extract(json)[0], 'application/json');
    return response;
  }

  static redirect(url: unknown, status = 302): Response {
    const { href } = require<typeof import('./request')>('./request').absoluteUrl(url);
    if (![301, 302, 303, 307, 308].includes(status)) throw new RangeError(`Invalid status code ${status}`);
    return makeResponse({ type: 'default', url: '', status, statusText: '' }, [['location', href]], null);
  }

  get type(): string {
    return this.#facts.type;
  }

  get url(): string {
    return this.#facts.url;
  }

  get redirected(): boolean {
    return !!this.#facts.redirected;
  }

  get status(): number {
    return this.#facts.status;
  }

  get ok(): boolean {
    return this.#facts.status >= 200 && this.#facts.status < 300;
  }

  get statusText(): string {
    return this.#facts.statusText;
  }

  get headers(): Headers {
    if (Array.isArray(this.#headers)) this.#headers = immutableHeaders(this.#headers);
    return this.#headers;
  }

  clone(): Response {
    return makeResponse(this.#facts, cloneHeaders(this.headers), this[kBody]?.clone() ?? null);
  }

  static {
    makeResponse = (facts, headers, body) => {
      const response = new Response(UNFILLED);
      response.#facts = facts;
      response.#headers = headers;
      response[kBody] = body;
      return response;
    };
  }
}

includeBody(Response.prototype);
defineInterface(Response);
inspectFields(Response, ['status', 'statusText', 'headers', 'body', 'bodyUsed', 'ok', 'redirected', 'type', 'url']);
