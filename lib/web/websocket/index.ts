/** https://websockets.spec.whatwg.org/ On Node it departs from that as Node does. */
import { bytesOf, isAnyArrayBuffer } from '../../base/text/encodings';
import { Blob, blobBytes } from '../blob';
import { CloseEvent, defineEventHandlers, ErrorEvent, Event, EventTarget, fire, MessageEvent } from '../events';
import { concat } from '../fetch/download';
import { valueIn } from '../fetch/fields';
import type { Bytes, Exchange } from '../fetch/types';
import type { URL } from '../url';
import { defineInterface, domException } from '../webidl';
import { BINARY, CLOSE, FrameReader, frameOf, INVALID_TEXT, PING, PONG, PROTOCOL_ERROR, TEXT, viewOf } from './frames';
import { addressOf, optionsOf, shakeHands } from './handshake';
import type { Connection, Upgraded } from './types';

const text = binding('text');
const loop = binding('loop');
const upgrade = loop.host.webSocketUpgrade();
const isNode = loop.scope === 'node';

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;

const NORMAL = 1000;
const NO_CODE = 1005;
const ABNORMAL = 1006;
const LONGEST_REASON = 123;

const isApplicationCode = (code: number) => code >= 3000 && code <= 4999;
const isProtocolCode = (code: number) => code >= NORMAL && code <= 1014 && (code < 1004 || code > ABNORMAL);
const decode = (bytes: Bytes) => (isNode ? text.decode(bytes).replace(/^\ufeff/, '') : text.decode(bytes));

/** A page hears of each thing in a task of its own, and Node of all that one read has brought at once. */
const inTurn = (kind: string, step: () => void) => (isNode ? step() : loop.queueTask('network', kind, step));
const emit = (target: EventTarget, event: Event) => (isNode ? target.dispatchEvent(event) : fire(target, event));

/** @global node window worker */
export class WebSocket extends EventTarget {
  readonly #url: URL;
  readonly #handshake: Exchange;
  #connection: Connection | undefined;
  #state = CONNECTING;
  #protocol = '';
  #binaryType = 'blob';
  #bufferedAmount = 0;
  #keepsAlive = true;
  #hasFailed = false;
  /** A Blob is sent from a microtask, and holds back the messages after it. */
  readonly #waiting: (() => void)[] = [];
  /** From the server's close frame. */
  #farewell: { code: number; reason: string } | undefined;

  constructor(url: unknown, protocols: unknown = []) {
    if (arguments.length < 1) throw new TypeError('WebSocket constructor: 1 argument required, but 0 found.');
    super();
    this.#url = addressOf(`${url}`);
    this.#handshake = shakeHands(upgrade, this.#url, optionsOf(protocols), (result) =>
      result ? this.#open(result) : this.#closed(),
    );
  }

  close(code: unknown = undefined, reason: unknown = ''): void {
    const number = code === undefined ? undefined : Math.round(Number(code));
    if (number !== undefined && number !== NORMAL && !isApplicationCode(number))
      throw domException('invalid code', 'InvalidAccessError');
    const bytes = text.encode(`${reason}`);
    if (bytes.length > LONGEST_REASON)
      throw domException(`Reason must be less than ${LONGEST_REASON} bytes; received ${bytes.length}`, 'SyntaxError');
    if (this.#state === CONNECTING) this.#giveUp();
    else this.#startClosing(number ?? (bytes.length > 0 ? NORMAL : undefined), bytes);
  }

  #giveUp(): void {
    this.#handshake.abort();
    // Node fires the events at once, and then stays in this state.
    inTurn('close', () => this.#closed());
    this.#state = CLOSING;
  }

  send(data: unknown): void {
    if (arguments.length < 1) throw new TypeError('WebSocket.send: 1 argument required, but 0 found.');
    const ofBlob = blobBytes(data);
    const binary = ArrayBuffer.isView(data) || isAnyArrayBuffer(data) ? bytesOf(data) : ofBlob;
    const payload = binary ?? text.encode(`${data}`);
    if (this.#state === CONNECTING) throw domException('Sent before connected.', 'InvalidStateError');
    const { length } = payload;
    if (this.#state !== OPEN) return void (this.#bufferedAmount += isNode ? 0 : length);
    const frame = frameOf(binary ? BINARY : TEXT, payload);
    const write = () => this.#connection?.write(frame, () => (this.#bufferedAmount -= length));
    this.#bufferedAmount += length;
    if (this.#waiting.length === 0 && !ofBlob) write();
    else if (this.#waiting.push(write) === 1) loop.queueMicrotask(() => this.#sendWaiting());
  }

  get readyState(): number {
    return this.#state;
  }

  get bufferedAmount(): number {
    return this.#bufferedAmount;
  }

  get url(): string {
    return this.#url.href;
  }

  /** None is offered. */
  get extensions(): string {
    return '';
  }

  get protocol(): string {
    return this.#protocol;
  }

  get binaryType(): string {
    return this.#binaryType;
  }

  set binaryType(type: unknown) {
    if (isNode || type === 'blob' || type === 'arraybuffer') this.#binaryType = type === 'arraybuffer' ? type : 'blob';
  }

  [Symbol.for('nodejs.ref')](): void {
    this.#keepsAlive = true;
    this.#connection?.keepAlive(true);
  }

  [Symbol.for('nodejs.unref')](): void {
    this.#keepsAlive = false;
    this.#connection?.keepAlive(false);
  }

  #sendWaiting(): void {
    for (const write of this.#waiting.splice(0)) write();
  }

  #open({ headers, connection }: Upgraded): void {
    this.#connection = connection;
    this.#protocol = valueIn(headers, 'sec-websocket-protocol') ?? '';
    this.#state = OPEN;
    const reader = new FrameReader({
      take: (opcode, payload) => inTurn('message', () => this.#take(opcode, payload)),
      fail: (code) => inTurn('message', () => this.#fail(code)),
    });
    connection.keepAlive(this.#keepsAlive);
    connection.read({
      data: (bytes) => reader.push(bytes),
      broken: () => (this.#state = CLOSING),
      closed: () => inTurn('close', () => this.#closed()),
    });
    emit(this, new Event('open'));
  }

  #take(opcode: number, payload: Bytes): void {
    if (opcode === CLOSE) this.#takeClose(payload);
    else if (opcode === PING) this.#connection?.write(frameOf(PONG, payload));
    else if (opcode === PONG || this.#state !== OPEN) return;
    else if (opcode === TEXT && !text.isUtf8(payload)) this.#fail(INVALID_TEXT);
    else emit(this, new MessageEvent('message', { data: this.#dataOf(opcode, payload), origin: this.#url.origin }));
  }

  #dataOf(opcode: number, payload: Bytes): string | Blob | ArrayBuffer {
    if (opcode === TEXT) return decode(payload);
    return this.#binaryType === 'blob' ? new Blob([payload]) : new Uint8Array(payload).buffer;
  }

  #takeClose(payload: Bytes): void {
    const code = payload.length >= 2 ? viewOf(payload).getUint16(0) : undefined;
    const reason = payload.subarray(2);
    const isValid = code === undefined ? payload.length === 0 : isProtocolCode(code) || isApplicationCode(code);
    if (!isValid) this.#fail(PROTOCOL_ERROR);
    else if (!text.isUtf8(reason)) this.#fail(INVALID_TEXT);
    else {
      this.#farewell = { code: code ?? NO_CODE, reason: decode(reason) };
      this.#startClosing(code);
    }
  }

  /** It is for the server to end the connection. */
  #startClosing(code: number | undefined, reason = new Uint8Array(0)): void {
    if (this.#state !== OPEN) return;
    this.#state = CLOSING;
    const payload = code === undefined ? reason : concat([Uint8Array.of(code >> 8, code), reason]);
    this.#connection?.write(frameOf(CLOSE, payload));
  }

  #fail(code: number): void {
    this.#hasFailed = true;
    this.#startClosing(code);
    this.#connection?.destroy();
  }

  #closed(): void {
    this.#state = CLOSED;
    const farewell = this.#farewell;
    // To Chromium, a connection that is merely lost is no error.
    if (!farewell && (isNode || this.#hasFailed || !this.#connection))
      emit(this, isNode ? new ErrorEvent('error', { error: new TypeError('') }) : new Event('error'));
    emit(this, new CloseEvent('close', farewell ? { ...farewell, wasClean: true } : { code: ABNORMAL }));
  }
}
defineEventHandlers(WebSocket.prototype, ['open', 'error', 'close', 'message']);
defineInterface(WebSocket, STATES);
