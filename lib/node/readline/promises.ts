import { invalidArgType } from '../../base/errors';
import { sequences } from './cursor';
import { Interface as Base, kAsk, kComplete } from './interface';
import type { Signal, Sink } from '../stream/types';
import { validateInteger } from '../../base/validate';

export class Interface extends Base {
  override [kComplete](text: string, done: (error: unknown, completion?: never) => void): void {
    try {
      Promise.resolve((this.completer as (text: string) => never)(text)).then(
        (completion) => done(null, completion),
        done,
      );
    } catch (error) {
      done(error);
    }
  }

  question(query: string, options?: { signal?: Signal }): Promise<string> {
    const signal = options?.signal;
    return new Promise((resolve, reject) => this[kAsk](query, signal, resolve, reject));
  }
}

export function createInterface(...args: ConstructorParameters<typeof Base>): Interface {
  return new Interface(...args);
}

/** Collects cursor movements, to be written together. */
export class Readline {
  readonly #stream: Sink;
  readonly #autoCommit: boolean;
  #pending = '';

  constructor(stream: Sink, options?: { autoCommit?: boolean }) {
    if (!stream?.writable) throw invalidArgType('stream', 'Writable', stream);
    this.#stream = stream;
    this.#autoCommit = !!options?.autoCommit;
  }

  #add(text: string): this {
    if (!this.#autoCommit) this.#pending += text;
    else if (text) binding('loop').nextTick(() => this.#stream.write(text));
    return this;
  }

  cursorTo(x: number, y?: number | null): this {
    validateInteger(x, 'x');
    validateInteger(y ?? 0, 'y');
    return this.#add(sequences.cursorTo(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    validateInteger(dx, 'dx');
    validateInteger(dy, 'dy');
    return this.#add(sequences.moveCursor(dx, dy));
  }

  clearLine(direction: number): this {
    validateInteger(direction, 'dir', -1, 1);
    return this.#add(sequences.clearLine(direction));
  }

  clearScreenDown(): this {
    return this.#add(sequences.clearScreenDown());
  }

  commit(): Promise<void> {
    const text = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(text, resolve as () => void));
  }

  rollback(): this {
    this.#pending = '';
    return this;
  }
}
