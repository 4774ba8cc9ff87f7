/** The `onread` option of a socket: input is copied into the program's own buffer, a bufferful at a time. */

export interface OnRead {
  buffer: Uint8Array | (() => Uint8Array);
  callback(length: number, buffer: Uint8Array): unknown;
}

export class OwnBuffer {
  /** What has been read, and the program has yet to be given. */
  rest: NodeBuffer | undefined;
  readonly #given: OnRead;
  #target: Uint8Array;

  constructor(given: OnRead) {
    this.#given = given;
    this.#target = typeof given.buffer === 'function' ? given.buffer() : given.buffer;
  }

  /** Hands over the next bufferful, and returns whether the program wants more. */
  fill(socket: object): boolean {
    const { buffer, callback } = this.#given;
    const rest = this.rest as NodeBuffer;
    const length = rest.copy(this.#target);
    this.rest = length > 0 && length < rest.length ? (rest.subarray(length) as NodeBuffer) : undefined;
    const wantsMore = callback.call(socket, length, this.#target) !== false;
    const next = typeof buffer === 'function' && buffer();
    if (next instanceof Uint8Array) this.#target = next;
    return wantsMore;
  }
}
