/** https://xhr.spec.whatwg.org/ */
import { decodeText, extract } from '../../web/fetch/body';
import { concat } from '../../web/fetch/download';
import { exchange, exchangeAndWait, withoutFragment } from '../../web/fetch/exchange';
import { charsetOf, isForbiddenMethod, isToken, normalMethod, normalValue, valueIn } from '../../web/fetch/fields';
import { ownClients } from '../../web/fetch/own-clients';
import type { Answer, Bytes, Field, Question } from '../../web/fetch/types';
import { DOMException } from '../../web/dom-exception';
import { countListeners, defineEventHandlers, EventTarget, fire, ProgressEvent } from '../../web/events';
import { resolveUrl } from '../../web/url/site';
import { defineInterface, illegalConstructor } from '../../web/webidl';

const { queueTask, scope } = binding('loop');
const text = binding('text');
const timers = binding('timers');

const UNSENT = 0;
const OPENED = 1;
const HEADERS_RECEIVED = 2;
const LOADING = 3;
const DONE = 4;

const PROGRESS_EVENTS = ['loadstart', 'progress', 'abort', 'error', 'load', 'timeout', 'loadend'];
const RESPONSE_TYPES = ['', 'arraybuffer', 'blob', 'document', 'json', 'text'];

const invalidState = (message: string) => new DOMException(message, 'InvalidStateError');

function report(target: object, type: string, loaded = 0, total = 0): void {
  if (countListeners(target, type) > 0)
    fire(target, new ProgressEvent(type, { lengthComputable: total > 0, loaded, total }));
}

function addUnlessSet({ headers }: Question, name: string, value: string): void {
  if (!headers.some(([each]) => each.toLowerCase() === name.toLowerCase())) headers.push([name, value]);
}

function decode(bytes: Bytes, type: string): string {
  const charset = charsetOf(type);
  if (!charset || /^utf-?8$/i.test(charset)) return decodeText(bytes);
  return require<typeof import('../../web/decoder-for')>('../../web/decoder-for').decoderFor(charset).decode(bytes);
}

/** @global window worker */
export class XMLHttpRequestEventTarget extends EventTarget {
  constructor() {
    if (new.target === XMLHttpRequestEventTarget) throw illegalConstructor();
    super();
  }
}

/** @global window worker */
export class XMLHttpRequestUpload extends XMLHttpRequestEventTarget {}

/** One `send`. Listeners may abort or reopen, so each step checks that its transfer is still the current one. */
interface Transfer {
  stop?(): void;
  timer?: Timeout;
  /** Bytes to upload, until that has been reported as over. */
  uploading?: number;
}

/** @global window worker */
export class XMLHttpRequest extends XMLHttpRequestEventTarget {
  #state = UNSENT;
  #question: Question | undefined;
  #login: string | undefined;
  #isSynchronous = false;
  #transfer: Transfer | undefined;
  #answer: Answer<unknown> | undefined;
  #chunks: Bytes[] = [];
  #loaded = 0;
  #parsed: { value: unknown } | undefined;
  #responseType = '';
  #mimeOverride: string | undefined;
  #timeout = 0;
  #withCredentials = false;
  #upload: XMLHttpRequestUpload | undefined;

  get readyState(): number {
    return this.#state;
  }

  open(
    method: string,
    url: string,
    ...rest: [isAsync?: boolean, user?: string | null, password?: string | null]
  ): void {
    const verb = `${method}`;
    const href = resolveUrl(`${url}`);
    if (!isToken(verb)) throw new DOMException(`'${verb}' is not a valid HTTP method.`, 'SyntaxError');
    if (isForbiddenMethod(verb)) throw new DOMException(`'${verb}' HTTP method is unsupported.`, 'SecurityError');
    if (href === undefined) throw new DOMException('Invalid URL', 'SyntaxError');
    const isSynchronous = rest.length > 0 && !rest[0];
    this.#checkSynchronous(isSynchronous && (this.#timeout !== 0 || this.#responseType !== ''));
    this.#stop();
    this.#isSynchronous = isSynchronous;
    this.#question = {
      url: withoutFragment(href),
      method: normalMethod(verb),
      headers: [],
      body: null,
      kind: 'XMLHttpRequest',
    };
    this.#login = rest[1] ? `${rest[1]}:${rest[2] ?? ''}` : undefined;
    this.#forgetAnswer();
    if (this.#state !== OPENED) this.#enter(OPENED);
  }

  #checkSynchronous(isOffending: boolean): void {
    if (isOffending && scope === 'window') {
      throw new DOMException(
        'A synchronous request from a document takes no timeout and no responseType.',
        'InvalidAccessError',
      );
    }
  }

  #opened(): Question {
    if (this.#state !== OPENED || this.#transfer) throw invalidState("The object's state must be OPENED.");
    return this.#question as Question;
  }

  setRequestHeader(name: string, value: string): void {
    const { headers } = this.#opened();
    const field: Field = [`${name}`, normalValue(`${value}`) as string];
    if (!isToken(field[0]) || field[1] === undefined)
      throw new DOMException(`'${field[0]}' is not a valid header.`, 'SyntaxError');
    const earlier = headers.find(([each]) => each.toLowerCase() === field[0].toLowerCase());
    if (earlier) earlier[1] += `, ${field[1]}`;
    else headers.push(field);
  }

  get timeout(): number {
    return this.#timeout;
  }

  set timeout(milliseconds: number) {
    this.#checkSynchronous(this.#isSynchronous);
    this.#timeout = milliseconds >>> 0;
    if (this.#transfer) this.#startTimer(this.#transfer);
  }

  get withCredentials(): boolean {
    return this.#withCredentials;
  }

  set withCredentials(value: boolean) {
    if (this.#state !== UNSENT) this.#opened();
    this.#withCredentials = !!value;
  }

  get upload(): XMLHttpRequestUpload {
    return (this.#upload ??= new XMLHttpRequestUpload());
  }

  send(body: unknown = null): void {
    const question = this.#opened();
    if (body !== null && question.method !== 'GET' && question.method !== 'HEAD') {
      const [content, type] = extract(body);
      question.body = content;
      if (type) addUnlessSet(question, 'Content-Type', type);
    }
    if (this.#login)
      addUnlessSet(question, 'Authorization', `Basic ${text.decode(text.encode(this.#login), 'base64')}`);
    if (this.#withCredentials) question.credentials = 'include';
    const transfer: Transfer = (this.#transfer = {});
    if (this.#isSynchronous) return void this.#sendAndWait(question);
    report(this, 'loadstart');
    if (this.#upload && question.body && this.#transfer === transfer) {
      report(this.#upload, 'loadstart', 0, (transfer.uploading = (question.body as Bytes).length));
    }
    if (this.#transfer !== transfer) return;
    transfer.stop = exchange(question, (result) =>
      result instanceof Error ? this.#fail('error') : this.#receive(transfer, result),
    ).abort;
    this.#startTimer(transfer);
  }

  #sendAndWait(question: Question): void {
    const result = exchangeAndWait(question);
    if (result instanceof Error) {
      this.#stop();
      this.#state = DONE;
      throw new DOMException(`Failed to load '${question.url}': ${result.message}`, 'NetworkError');
    }
    this.#answer = result;
    this.#keep(result.body);
    this.#finish();
  }

  #startTimer(transfer: Transfer): void {
    timers.clearTimeout(transfer.timer);
    if (this.#timeout > 0) transfer.timer = timers.startTimer(() => this.#fail('timeout'), this.#timeout);
  }

  #receive(transfer: Transfer, answer: Answer): void {
    const isCurrent = () => this.#transfer === transfer;
    transfer.stop = () => answer.body.cancel();
    const sent = transfer.uploading;
    transfer.uploading = undefined;
    if (sent !== undefined) for (const type of ['progress', 'load', 'loadend']) report(this.upload, type, sent, sent);
    if (!isCurrent()) return;
    this.#answer = answer;
    this.#enter(HEADERS_RECEIVED);
    if (!isCurrent()) return;
    answer.body.read({
      data: (bytes) => {
        this.#keep(bytes);
        this.#enter(LOADING);
        if (isCurrent()) report(this, 'progress', this.#loaded, this.#total());
      },
      end: () => queueTask('network', 'XMLHttpRequest', () => isCurrent() && this.#finish()),
      fail: () => this.#fail('error'),
    });
  }

  #keep(bytes: Bytes): void {
    this.#chunks.push(bytes);
    this.#loaded += bytes.length;
  }

  #total(): number {
    return this.getResponseHeader('content-encoding') ? 0 : Number(this.getResponseHeader('content-length')) || 0;
  }

  #enter(state: number): void {
    this.#state = state;
    fire(this, 'readystatechange');
  }

  #stop(): void {
    const transfer = this.#transfer;
    this.#transfer = undefined;
    timers.clearTimeout(transfer?.timer);
    transfer?.stop?.();
  }

  #forgetAnswer(): void {
    this.#answer = this.#parsed = undefined;
    this.#chunks = [];
    this.#loaded = 0;
  }

  #finish(): void {
    const [loaded, total] = [this.#loaded, this.#total()];
    this.#stop();
    this.#enter(DONE);
    if (this.#state !== DONE) return;
    report(this, 'load', loaded, total);
    report(this, 'loadend', loaded, total);
  }

  #fail(type: 'abort' | 'error' | 'timeout'): void {
    const wasUploading = this.#transfer?.uploading !== undefined;
    this.#stop();
    this.#forgetAnswer();
    this.#enter(DONE);
    for (const target of wasUploading ? [this.upload, this] : [this]) {
      report(target, type);
      report(target, 'loadend');
    }
  }

  abort(): void {
    if (this.#transfer) this.#fail('abort');
    if (this.#state !== DONE) return;
    this.#state = UNSENT;
    this.#forgetAnswer();
  }

  get responseURL(): string {
    return this.#answer?.url ?? '';
  }

  get status(): number {
    return this.#answer?.status ?? 0;
  }

  get statusText(): string {
    return this.#answer?.statusText ?? '';
  }

  getResponseHeader(name: string): string | null {
    return valueIn(this.#answer?.headers ?? [], `${name}`.toLowerCase());
  }

  getAllResponseHeaders(): string {
    const names = new Set(this.#answer?.headers.map(([name]) => name).sort());
    return [...names].map((name) => `${name}: ${this.getResponseHeader(name)}\r\n`).join('');
  }

  #checkNotLoading(): void {
    if (this.#state >= LOADING) throw invalidState('The response has already begun to load.');
  }

  overrideMimeType(type: string): void {
    this.#checkNotLoading();
    this.#mimeOverride = `${type}`;
  }

  get responseType(): string {
    return this.#responseType;
  }

  set responseType(type: string) {
    if (!RESPONSE_TYPES.includes(`${type}`) || (type === 'document' && scope !== 'window')) return;
    this.#checkNotLoading();
    this.#checkSynchronous(this.#isSynchronous);
    this.#responseType = `${type}`;
  }

  #bytes(): Bytes {
    this.#chunks = [concat(this.#chunks)];
    return this.#chunks[0];
  }

  #mimeType(): string {
    return this.#mimeOverride ?? this.getResponseHeader('content-type') ?? 'text/xml';
  }

  #parseDocument(): unknown {
    const type = this.#mimeType().split(';')[0].trim().toLowerCase();
    const isHtml = type === 'text/html' && this.#responseType === 'document';
    if (scope !== 'window' || !(isHtml || /[/+]xml$/.test(type))) return null;
    const { DOMParser } = globalThis as never as {
      DOMParser: new () => { parseFromString(text: string, type: string): unknown };
    };
    return new DOMParser().parseFromString(decode(this.#bytes(), this.#mimeType()), isHtml ? type : 'application/xml');
  }

  #parse(): unknown {
    const type = this.#responseType;
    if (type === 'arraybuffer') return this.#bytes().slice().buffer;
    if (type === 'blob')
      return new (require<typeof import('../../web/blob')>('../../web/blob').Blob)([this.#bytes()], {
        type: this.#mimeType().split(';')[0],
      });
    if (type !== 'json') return this.#parseDocument();
    try {
      return JSON.parse(decodeText(this.#bytes()));
    } catch {
      return null;
    }
  }

  #object(): unknown {
    return this.#state === DONE && this.#answer ? (this.#parsed ??= { value: this.#parse() }).value : null;
  }

  #checkType(type: string): void {
    if (this.#responseType !== '' && this.#responseType !== type) {
      throw invalidState(`The value is only there if 'responseType' is '' or '${type}' (was '${this.#responseType}').`);
    }
  }

  get response(): unknown {
    return this.#responseType === '' || this.#responseType === 'text' ? this.responseText : this.#object();
  }

  get responseText(): string {
    this.#checkType('text');
    return decode(this.#bytes(), this.#mimeType());
  }

  get responseXML(): unknown {
    this.#checkType('document');
    return this.#object();
  }
}

defineEventHandlers(XMLHttpRequestEventTarget.prototype, PROGRESS_EVENTS);
defineEventHandlers(XMLHttpRequest.prototype, ['readystatechange']);
defineInterface(XMLHttpRequestEventTarget);
defineInterface(XMLHttpRequestUpload);
defineInterface(XMLHttpRequest, { UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE });
ownClients.add(XMLHttpRequest);
