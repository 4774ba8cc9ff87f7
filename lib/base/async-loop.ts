type Values<Value> = AsyncIterable<Value> | Iterable<Value>;

/**
 * For a `for await` of the library's over a program's iterable. The engine's calls `return` even on an iterator that is
 * done, and does not wait for the result. Loop over `values`, and call `enter` first in the body.
 */
export class AsyncLoop<Value> {
  readonly values: Values<Value>;
  /** What `return` gave, if the loop was left early. */
  closing: unknown;
  #isInBody = false;

  constructor(source: Values<Value>) {
    const open = () => {
      const iterator = (source as AsyncIterable<Value>)[Symbol.asyncIterator]();
      const next = () => {
        this.#isInBody = false;
        return iterator.next();
      };
      return { next, return: () => (this.#isInBody && (this.closing = iterator.return?.())) || {} };
    };
    const isAsync = (source as AsyncIterable<Value>)[Symbol.asyncIterator] != null;
    this.values = isAsync ? ({ [Symbol.asyncIterator]: open } as Values<Value>) : source;
  }

  enter(): void {
    this.#isInBody = true;
  }
}
