/** A client's side of the framing: https://www.rfc-editor.org/rfc/rfc6455#section-5 */
import { random48 } from '../crypto/random';
import { concat } from '../fetch/download';
import type { Bytes } from '../fetch/types';

const CONTINUATION = 0;
export const TEXT = 1;
export const BINARY = 2;
export const CLOSE = 8;
export const PING = 9;
export const PONG = 10;

export const PROTOCOL_ERROR = 1002;
export const INVALID_TEXT = 1007;
const AGAINST_POLICY = 1008;
const TOO_BIG = 1009;

const FINAL = 0x80;
const RESERVED = 0x70;
const MASKED = 0x80;
const LONGEST_SHORT = 125;
const HAS_16_BITS = 126;
const HAS_64_BITS = 127;

/** Node's limits for one message. */
const MOST_BYTES = 128 * 1024 * 1024;
const MOST_FRAGMENTS = 131072;

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** One whole frame, with a masked copy of the payload. */
export function frameOf(opcode: number, payload: Uint8Array): Bytes {
  const { length } = payload;
  const headSize = length > 0xffff ? 14 : length > LONGEST_SHORT ? 8 : 6;
  // The payload starts at a multiple of four, so that it can be masked by words.
  const words = new Int32Array(4 + Math.ceil(length / 4));
  const frame = new Uint8Array(words.buffer, 16 - headSize, headSize + length);
  frame[0] = FINAL | opcode;
  frame[1] = MASKED | (length > 0xffff ? HAS_64_BITS : Math.min(length, HAS_16_BITS));
  if (length > LONGEST_SHORT) viewOf(frame).setUint16(headSize - 6, length);
  if (length > 0xffff) viewOf(frame).setUint16(headSize - 8, length >>> 16);
  frame.set(payload, headSize);
  const mask = (words[3] = random48() | 0);
  for (let i = 4; i < words.length; i++) words[i] ^= mask;
  return frame;
}

interface Receiver {
  /** A whole message, or a control frame. */
  take(opcode: number, payload: Bytes): void;
  fail(code: number): void;
}

/** Takes bytes in pieces that may end anywhere. It ignores whatever follows a failure or a close frame. */
export class FrameReader {
  readonly #receiver: Receiver;
  #chunks: Bytes[] = [];
  #available = 0;
  #wanted = 2;
  #step: ((bytes: Bytes) => void) | undefined = this.#head;
  #opcode = 0;
  #isFinal = false;
  #message: { opcode: number; fragments: Bytes[]; size: number } | undefined;

  constructor(receiver: Receiver) {
    this.#receiver = receiver;
  }

  push(chunk: Bytes): void {
    if (!this.#step) return;
    this.#chunks.push(chunk);
    this.#available += chunk.length;
    if (this.#available < this.#wanted) return;
    const bytes = concat(this.#chunks);
    let at = 0;
    while (this.#step !== undefined && bytes.length - at >= this.#wanted)
      this.#step(bytes.subarray(at, (at += this.#wanted)));
    this.#available = bytes.length - at;
    this.#chunks = this.#available > 0 ? [bytes.subarray(at)] : [];
  }

  #expect(count: number, step: (bytes: Bytes) => void): void {
    this.#wanted = count;
    this.#step = step;
  }

  #fail(code: number): void {
    this.#step = undefined;
    this.#receiver.fail(code);
  }

  #head({ 0: first, 1: second }: Bytes): void {
    const opcode = (this.#opcode = first & 0x0f);
    this.#isFinal = (first & FINAL) !== 0;
    const isInPlace =
      opcode >= CLOSE
        ? opcode <= PONG && this.#isFinal && second <= LONGEST_SHORT
        : opcode <= BINARY && (opcode === CONTINUATION) === (this.#message !== undefined);
    if (!isInPlace || first & RESERVED || second & MASKED) this.#fail(PROTOCOL_ERROR);
    else if (second > LONGEST_SHORT) this.#expect(second === HAS_16_BITS ? 2 : 8, this.#longLength);
    else this.#length(second);
  }

  #longLength(bytes: Bytes): void {
    this.#length(bytes.reduce((length, byte) => length * 256 + byte, 0));
  }

  #length(length: number): void {
    if (this.#opcode >= CLOSE) this.#expect(length, this.#control);
    else if (length + (this.#message?.size ?? 0) > MOST_BYTES) this.#fail(TOO_BIG);
    else if (this.#message?.fragments.length === MOST_FRAGMENTS) this.#fail(AGAINST_POLICY);
    else this.#expect(length, this.#fragment);
  }

  #control(payload: Bytes): void {
    if (this.#opcode === CLOSE) this.#step = undefined;
    else this.#expect(2, this.#head);
    this.#receiver.take(this.#opcode, payload);
  }

  #fragment(payload: Bytes): void {
    this.#expect(2, this.#head);
    const message = (this.#message ??= { opcode: this.#opcode, fragments: [], size: 0 });
    message.fragments.push(payload);
    message.size += payload.length;
    if (!this.#isFinal) return;
    this.#message = undefined;
    this.#receiver.take(message.opcode, concat(message.fragments));
  }
}
