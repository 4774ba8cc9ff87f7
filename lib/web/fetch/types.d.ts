import type { ReadableStream } from '../streams';
import type { URL } from '../url';
import type { Download } from './download';

export type Bytes = Uint8Array<ArrayBuffer>;
export type Field = [name: string, value: string];

export interface Dispatcher {
  isMockActive?: boolean;
  dispatch(options: object, handler: object): unknown;
}

/** Those of a Request. */
export interface Settings {
  redirect: string;
  mode: string;
  credentials: string;
  cache: string;
  /** A URL, `about:client`, or empty for none. */
  referrer: string;
  referrerPolicy: string;
  integrity: string;
  keepalive: boolean;
  /** Only on Node. */
  dispatcher?: Dispatcher;
}

export interface Question extends Partial<Settings> {
  url: string;
  /** The same, if it is at hand. */
  parsed?: URL;
  method: string;
  headers: Field[];
  body: Bytes | ReadableStream | null;
  /** One word for reports and traces. */
  kind: string;
  /** The body, if it was given as text. */
  bodySource?: string;
  /** Whether it has left the origin that it belongs to: a page's, or on Node that of its first URL. */
  isForeign?: boolean;
}

export interface Answer<Body = Download> {
  url: string;
  status: number;
  statusText: string;
  /** Their names are in lower case. */
  headers: Field[];
  /** Those of them that CORS lets the page read, once redirects have been followed. */
  readable?: Field[];
  body: Body;
  redirected?: boolean;
  isForeign?: boolean;
}

/** It is called once, in a task, unless the exchange has been aborted. */
export type Answered<Body = Download> = (result: Answer<Body> | Error) => void;

export interface Exchange {
  /** Before the answer has come. Afterwards, cancel its body. */
  abort(): void;
}

/** How a host's requests travel. */
export interface Transport {
  send(question: Question, answered: Answered): Exchange;
  /** Only a page and its workers can wait. */
  sendAndWait?(question: Question): Answer<Bytes> | Error;
}
