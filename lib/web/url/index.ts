/** https://url.spec.whatwg.org/#url-class */
import { exportLate } from '../../base/late';
import { DEFAULT_PORTS, hostAndPort, parseUrl, serialize, type UrlRecord } from './record';
import { defineInterface, inspectFields } from '../webidl';

type Search = typeof import('./search-params');
const search = (): Search => require('./search-params');
const setters = (): typeof import('./setters') => require('./setters');
const objectUrls = (): typeof import('./object-urls') => require('./object-urls');
const errors = (): typeof import('../../base/errors') => require('../../base/errors');

export type URLSearchParams = InstanceType<Search['URLSearchParams']>;
export declare const URLSearchParams: Search['URLSearchParams'];
exportLate(exports, search, ['URLSearchParams']);

function resolve(count: number, input: string, base: string | undefined): UrlRecord | undefined {
  if (count === 0) throw errors().missingArgs('url');
  if (base === undefined) return parseUrl(input);
  const baseRecord = parseUrl(base);
  return baseRecord && parseUrl(input, baseRecord);
}

function invalidUrl(input: string, base?: string): Error {
  const error = Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL', input });
  return base === undefined ? error : Object.assign(error, { base });
}

function originOf(url: UrlRecord): string {
  if (DEFAULT_PORTS[url.scheme]) return `${url.scheme}://${hostAndPort(url)}`;
  const inner = url.scheme === 'blob' ? parseUrl(url.path) : undefined;
  return inner?.scheme === 'http' || inner?.scheme === 'https' ? originOf(inner) : 'null';
}

const optionalText = (value: unknown) => (value === undefined ? undefined : `${value}`);

/** @global node window worker */
export class URL {
  #record: UrlRecord;
  #params: URLSearchParams | undefined;
  /** The parameters have changed. The query follows when it is next read, so that many appends stay cheap. */
  #isStale = false;

  constructor(input: string | URL, base?: string | URL) {
    const text = `${input}`;
    const baseText = optionalText(base);
    const record = resolve(arguments.length, text, baseText);
    if (!record) throw invalidUrl(text, baseText);
    this.#record = record;
  }

  static canParse(input: string | URL, base?: string | URL): boolean {
    return resolve(arguments.length, `${input}`, optionalText(base)) !== undefined;
  }

  static parse(input: string | URL, base?: string | URL): URL | null {
    const record = resolve(arguments.length, `${input}`, optionalText(base));
    return record ? new URL(serialize(record)) : null;
  }

  #current(): UrlRecord {
    if (this.#isStale) this.#record.query = `${this.#params}` || null;
    this.#isStale = false;
    return this.#record;
  }

  #updateParams(): void {
    this.#isStale = false;
    if (!this.#params) return;
    search().bindToQuery(this.#params, this.#record.query ?? '', () => {
      this.#isStale = true;
    });
  }

  toString(): string {
    return serialize(this.#current());
  }

  get href(): string {
    return serialize(this.#current());
  }

  set href(value: string) {
    const text = `${value}`;
    const record = parseUrl(text);
    if (!record) throw invalidUrl(text);
    this.#record = record;
    this.#updateParams();
  }

  get origin(): string {
    return originOf(this.#record);
  }

  get protocol(): string {
    return `${this.#record.scheme}:`;
  }

  set protocol(value: string) {
    setters().protocol(this.#record, `${value}`);
  }

  get username(): string {
    return this.#record.username;
  }

  set username(value: string) {
    setters().username(this.#record, `${value}`);
  }

  get password(): string {
    return this.#record.password;
  }

  set password(value: string) {
    setters().password(this.#record, `${value}`);
  }

  get host(): string {
    return hostAndPort(this.#record);
  }

  set host(value: string) {
    setters().host(this.#record, `${value}`);
  }

  get hostname(): string {
    return this.#record.host ?? '';
  }

  set hostname(value: string) {
    setters().hostname(this.#record, `${value}`);
  }

  get port(): string {
    return this.#record.port;
  }

  set port(value: string) {
    setters().port(this.#record, `${value}`);
  }

  get pathname(): string {
    return this.#record.path;
  }

  set pathname(value: string) {
    setters().pathname(this.#record, `${value}`);
  }

  get search(): string {
    const { query } = this.#current();
    return query ? `?${query}` : '';
  }

  set search(value: string) {
    setters().search(this.#record, `${value}`);
    this.#updateParams();
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new (search().URLSearchParams)();
      this.#updateParams();
    }
    return this.#params;
  }

  get hash(): string {
    const { fragment } = this.#record;
    return fragment ? `#${fragment}` : '';
  }

  set hash(value: string) {
    setters().hash(this.#record, `${value}`);
  }

  toJSON(): string {
    return serialize(this.#current());
  }
}

defineInterface(URL);
Object.assign(URL, {
  createObjectURL: (...args: [never]) => objectUrls().createObjectURL(...args),
  revokeObjectURL: (...args: [string]) => objectUrls().revokeObjectURL(...args),
});
inspectFields(
  URL,
  'href origin protocol username password host hostname port pathname search searchParams hash'.split(' '),
);
