interface Bindings {
  /** Positions are clamped to the bytes that are there. */
  buffer: {
    /** Tells C how to make a Buffer, and adds the native methods to the prototype. */
    adoptClass(buffer: object, base: Uint8ArrayConstructor, prototype: object): void;
    /** Takes what Uint8Array's constructor takes. */
    create(
      source: number | ArrayLike<number> | ArrayBufferLike,
      offset?: number,
      length?: number,
    ): import('../../node/buffer/types').Buffer;
    from(source: string | Uint8Array, encoding?: string): import('../../node/buffer/types').Buffer;
    concat(list: readonly Uint8Array[], count: number, length?: number): import('../../node/buffer/types').Buffer;
    copy(source: ArrayBufferView, target: ArrayBufferView, at?: number, start?: number, end?: number): number;
    compare(left: ArrayBufferView | ArrayBufferLike, right: ArrayBufferView | ArrayBufferLike): -1 | 0 | 1;
    fill(target: ArrayBufferView, pattern: ArrayBufferView, start: number, end: number): void;
    /** Reverses each group of `size` bytes. */
    swap(bytes: ArrayBufferView, size: number): void;
    indexOf(
      bytes: ArrayBufferView,
      needle: number | string | Uint8Array,
      from: number,
      encoding: string | undefined,
      forward: boolean,
    ): number;
  };
}
