/** https://html.spec.whatwg.org/multipage/server-sent-events.html */
import { DOMException } from '../../web/dom-exception';
import { TextDecoder } from '../../web/encoding';
import { defineEventHandlers, EventTarget, fire, MessageEvent } from '../../web/events';
import { exchange, withoutFragment } from '../../web/fetch/exchange';
import type { Answer, Field } from '../../web/fetch/types';
import { URL } from '../../web/url';
import { baseUrl } from '../../web/url/site';
import { defineInterface } from '../../web/webidl';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 };
const { CONNECTING, OPEN, CLOSED } = STATES;

/** Chromium's wait before it connects again, in milliseconds. */
const USUAL_RETRY = 3000;

/** @global window worker */
export class EventSource extends EventTarget {
  #url: string;
  #withCredentials: boolean;
  #state = CONNECTING;
  #retry = USUAL_RETRY;
  #lastId = '';
  /** Ends the request, the body or the wait, whichever is under way. */
  #abort: () => void = () => {};

  constructor(...args: [url: unknown, init?: { withCredentials?: unknown }]) {
    if (args.length < 1) throw new TypeError('EventSource: 1 argument required, but only 0 present');
    super();
    const url = URL.parse(`${args[0]}`, baseUrl());
    if (!url) throw new DOMException(`Cannot open an EventSource to '${args[0]}': the URL is invalid.`, 'SyntaxError');
    this.#url = url.href;
    this.#withCredentials = Boolean(args[1]?.withCredentials);
    this.#connect();
  }

  get url(): string {
    return this.#url;
  }

  get withCredentials(): boolean {
    return this.#withCredentials;
  }

  get readyState(): number {
    return this.#state;
  }

  close(): void {
    this.#state = CLOSED;
    this.#abort();
  }

  #connect(): void {
    const headers: Field[] = [['accept', 'text/event-stream']];
    if (this.#lastId) headers.push(['last-event-id', this.#lastId]);
    const credentials = this.#withCredentials ? 'include' : 'same-origin';
    const request = { method: 'GET', headers, body: null, mode: 'cors', credentials, cache: 'no-store' };
    this.#abort = exchange({ ...request, url: withoutFragment(this.#url), kind: 'EventSource' }, (answer) =>
      answer instanceof Error ? this.#reconnect() : this.#open(answer),
    ).abort;
  }

  #reconnect(): void {
    if (this.#state === CLOSED) return;
    this.#state = CONNECTING;
    const timer = binding('timers').startTimer(() => this.#connect(), this.#retry);
    this.#abort = () => timer.close();
    fire(this, 'error');
  }

  #open({ url, status, headers, body }: Answer): void {
    this.#abort = () => body.cancel();
    const type = headers.find(([name]) => name === 'content-type')?.[1] ?? '';
    if (status !== 200 || !/^text\/event-stream\s*(?:;|$)/i.test(type)) {
      this.close();
      fire(this, 'error');
      return;
    }
    this.#state = OPEN;
    fire(this, 'open');
    if (this.#state === CLOSED) return;
    const decoder = new TextDecoder();
    const parse = this.#parser(new URL(url).origin);
    const reconnect = () => this.#reconnect();
    body.read({ data: (bytes) => parse(decoder.decode(bytes, { stream: true })), end: reconnect, fail: reconnect });
  }

  /** The result takes the stream's text, in pieces that may end anywhere. */
  #parser(origin: string): (text: string) => void {
    let unfinished = '';
    let followsReturn = false;
    let [type, id] = ['', this.#lastId];
    const data: string[] = [];
    const dispatch = () => {
      const lastEventId = (this.#lastId = id);
      const lines = data.splice(0);
      if (lines.length > 0)
        fire(this, new MessageEvent(type || 'message', { data: lines.join('\n'), origin, lastEventId }));
      type = '';
    };
    return (text) => {
      const lines = text.slice(followsReturn && text[0] === '\n' ? 1 : 0).split(/\r\n?|\n/);
      if (text) followsReturn = text.endsWith('\r');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      for (const line of lines) {
        if (this.#state === CLOSED) return;
        const [, field, value] = /^([^:]*)(?:: ?)?(.*)/s.exec(line) as string[];
        if (!line) dispatch();
        else if (field === 'data') data.push(value);
        else if (field === 'event') type = value;
        else if (field === 'id' && !value.includes('\0')) id = value;
        else if (field === 'retry' && /^\d+$/.test(value)) this.#retry = Number(value);
      }
    };
  }
}
defineEventHandlers(EventSource.prototype, ['open', 'message', 'error']);
defineInterface(EventSource, STATES);
