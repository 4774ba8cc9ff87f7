/** https://fetch.spec.whatwg.org/#request-class */
import { Body, extract, includeBody, kBody } from './body';
import { isForbiddenMethod, isToken, normalMethod } from './fields';
import type { AbortSignal } from '../abort';
import { Headers, type HeadersInit } from './headers';
import type { Settings as FetchSettings } from './types';
import { URL } from '../url';
import { defineInterface, inspectFields } from '../webidl';

const { scope } = binding('loop');

const aborts = (): typeof import('../abort') => require('../abort');

const CHOICES: Record<string, string[] | undefined> = {
  redirect: ['follow', 'manual', 'error'],
  mode: ['cors', 'same-origin', 'no-cors'],
  credentials: ['same-origin', 'omit', 'include'],
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  duplex: ['half'],
  priority: ['high', 'low', 'auto'],
  referrerPolicy: [
    '',
    'no-referrer',
    'no-referrer-when-downgrade',
    'same-origin',
    'origin',
    'strict-origin',
    'origin-when-cross-origin',
    'strict-origin-when-cross-origin',
    'unsafe-url',
  ],
};
const SETTINGS = {
  destination: '',
  referrer: 'about:client',
  referrerPolicy: '',
  mode: 'cors',
  credentials: 'same-origin',
  cache: 'default',
  redirect: 'follow',
  integrity: '',
  keepalive: false,
  isReloadNavigation: false,
  isHistoryNavigation: false,
  duplex: 'half',
};
type Settings = typeof SETTINGS & Pick<FetchSettings, 'dispatcher'> & { priority?: string };
const SETTABLE = [...Object.keys(CHOICES), 'referrer', 'integrity', 'keepalive'] as (keyof Settings)[];

export interface RequestInit extends Partial<Settings> {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
  signal?: AbortSignal | null;
  window?: unknown;
}

/** The signal that was given, if any. `request.signal` is one that follows it. */
export let signalOf: (request: Request) => AbortSignal | null;

export let settingsOf: (request: Request) => FetchSettings;

export let urlOf: (request: Request) => URL;

export function absoluteUrl(input: unknown): URL {
  const base = scope === 'node' ? undefined : require<typeof import('../url/site')>('../url/site').baseUrl();
  try {
    return new URL(`${input}`, base);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

function checkedUrl(input: unknown): URL {
  const url = absoluteUrl(input);
  if (url.username || url.password)
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  return url;
}

function checkedMethod(method: string): string {
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (isForbiddenMethod(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return normalMethod(method);
}

/** A page cannot claim to come from another site. */
function checkedReferrer(given: string): string {
  if (given === '') return given;
  const { href } = absoluteUrl(given);
  return scope === 'node' || require<typeof import('../url/site')>('../url/site').isSameOrigin(href)
    ? href
    : SETTINGS.referrer;
}

function withSettings(settings: Settings, init: RequestInit): Settings {
  if (init.window !== undefined && init.window !== null) throw new TypeError("'window' option 'client' must be null");
  if (settings !== SETTINGS && Object.keys(init).length > 0)
    settings = { ...settings, referrer: SETTINGS.referrer, referrerPolicy: '' };
  if (init.dispatcher && scope === 'node') settings = { ...settings, dispatcher: init.dispatcher };
  for (let i = 0; i < SETTABLE.length; i++) {
    const name = SETTABLE[i];
    const given = init[name];
    if (given === undefined) continue;
    const value = name === 'keepalive' ? !!given : name === 'referrer' ? checkedReferrer(`${given}`) : `${given}`;
    if (CHOICES[name]?.includes(value as string) === false) {
      throw new TypeError(
        `Request constructor: ${value} is not an accepted type. Expected one of ${CHOICES[name].join(', ')}.`,
      );
    }
    settings = { ...settings, [name]: value };
  }
  if (settings.cache === 'only-if-cached' && settings.mode !== 'same-origin')
    throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
  return settings;
}

/** @global node window worker */
export class Request {
  declare [kBody]: Body | null;
  readonly #url: URL;
  readonly #method: string;
  readonly #headers: Headers;
  readonly #settings: Settings;
  readonly #followed: AbortSignal | null;
  #signal: AbortSignal | undefined;

  constructor(input: unknown, options: RequestInit | null | undefined = undefined) {
    if (arguments.length === 0) throw new TypeError('Request constructor: 1 argument required, but 0 found.');
    const init = options ?? {};
    const from = Object(input) === input && #url in (input as object) ? (input as Request) : undefined;
    this.#url = from ? from.#url : checkedUrl(input);
    this.#method = init.method !== undefined ? checkedMethod(`${init.method}`) : from ? from.#method : 'GET';
    this.#headers = new Headers(init.headers === undefined && from ? (from.#headers as never) : init.headers);
    this.#settings = options ? withSettings(from ? from.#settings : SETTINGS, init) : from ? from.#settings : SETTINGS;
    if (this.#settings.mode === 'no-cors' && !['GET', 'HEAD', 'POST'].includes(this.#method))
      throw new TypeError(`'${this.#method} is unsupported in no-cors mode.`);
    this.#followed = init.signal !== undefined ? init.signal : from ? from.#followed : null;
    if (this.#followed !== null && !aborts().isAbortSignal(this.#followed)) {
      throw new TypeError('Request constructor: Expected signal to be an instance of AbortSignal.');
    }
    this[kBody] = this.#bodyFrom(init, from?.[kBody]);
  }

  #bodyFrom({ body, duplex }: RequestInit, inherited: Body | null | undefined): Body | null {
    const isGiven = body !== undefined && body !== null;
    if (!isGiven && !inherited) return null;
    if (this.#method === 'GET' || this.#method === 'HEAD')
      throw new TypeError('Request with GET/HEAD method cannot have body.');
    if (!isGiven && inherited) {
      if (inherited.isUnusable)
        throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
      return new Body(inherited.take());
    }
    const { 0: content, 1: type } = extract(body);
    if (!ArrayBuffer.isView(content) && duplex === undefined)
      throw new TypeError('RequestInit: duplex option is required when sending a body.');
    if (!ArrayBuffer.isView(content) && this.#settings.keepalive) throw new TypeError('keepalive');
    if (!ArrayBuffer.isView(content) && this.#settings.mode === 'no-cors')
      throw new TypeError('If request is made from ReadableStream, mode should be "same-origin" or "cors"');
    if (type && !this.#headers.has('content-type')) this.#headers.set('content-type', type);
    return new Body(content);
  }

  get method(): string {
    return this.#method;
  }

  get url(): string {
    return this.#url.href;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get signal(): AbortSignal {
    return (this.#signal ??= aborts().AbortSignal.any(this.#followed ? [this.#followed] : []));
  }

  clone(): Request {
    const body = this[kBody]?.clone() ?? null;
    const init = { ...this.#settings, method: this.#method, headers: this.#headers as never, signal: this.#followed };
    return Object.assign(new Request(this.#url, init), { [kBody]: body });
  }

  static {
    settingsOf = (request) => request.#settings;
    urlOf = (request) => request.#url;
    signalOf = (request) => request.#followed;
    for (const name of Object.keys(SETTINGS) as (keyof Settings)[]) {
      const get = function (this: Request) {
        return this.#settings[name];
      };
      Object.defineProperty(Request.prototype, name, { get, configurable: true });
    }
  }
}

includeBody(Request.prototype);
defineInterface(Request);
inspectFields(Request, ['method', 'url', 'headers', ...Object.keys(SETTINGS), 'signal']);
