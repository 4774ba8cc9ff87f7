/** A body on its way in. It stands in for a web stream until a program asks for one, since those are slow to load. */
import type { Bytes } from './types';

const loop = binding('loop');

/** How much may wait for a reader before the sender is told to pause. */
const HIGH_WATER_MARK = 64 * 1024;

export interface Sink {
  /** False asks for a pause, until `resume`. */
  data(bytes: Bytes): unknown;
  end(): void;
  fail(error: unknown): void;
}

interface Source {
  /** A reader wants more. */
  pull?(): void;
  cancel?(reason: unknown): void;
}

/** What has already come is read in a task of its own by a page, and in a microtask by Node. */
export function later(step: () => void): void {
  if (loop.rules.readsTakeATask) loop.queueTask('network', 'body', step);
  else loop.queueMicrotask(step);
}

export function concat(chunks: Bytes[]): Bytes {
  if (chunks.length === 1) return chunks[0];
  const all = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    all.set(chunk, at);
    at += chunk.length;
  }
  return all;
}

export class Download implements Sink {
  /** All of it, if that is known from the start. */
  whole: Bytes | undefined;
  /** The reader has heard the last of it. */
  onSettled: (() => void) | undefined;
  #chunks: Bytes[] = [];
  #waiting = 0;
  #sink: Sink | undefined;
  #isEnded = false;
  #isSettled = false;
  #failure: { error: unknown } | undefined;
  #copies: Download[] = [];

  constructor(readonly source: Source) {}

  data(bytes: Bytes): boolean {
    if (this.#isSettled || this.#failure) return true;
    let isWanted = false;
    for (let i = 0; i < this.#copies.length; i++) {
      const copy = this.#copies[i];
      if (!copy.#failure && copy.data(new Uint8Array(bytes))) isWanted = true;
    }
    if (this.#sink && this.#chunks.length === 0) return this.#sink.data(bytes) !== false || isWanted;
    this.#chunks.push(bytes);
    this.#waiting += bytes.length;
    return this.#waiting < HIGH_WATER_MARK || isWanted;
  }

  end(): void {
    this.#isEnded = true;
    for (let i = 0; i < this.#copies.length; i++) this.#copies[i].end();
    if (this.#chunks.length === 0) this.#settle();
  }

  /** What has not been read yet is lost. */
  fail(error: unknown): void {
    for (const copy of this.#copies) copy.fail(error);
    if (this.#isSettled || this.#failure) return;
    this.#failure = { error };
    this.#chunks = [];
    if (!this.#isEnded) this.source.cancel?.(error);
    this.#settle();
  }

  /** The reader has lost interest. Copies carry on. */
  cancel(reason?: unknown): void {
    this.#chunks = [];
    this.#sink = { data: () => false, end() {}, fail() {} };
    if (this.#copies.length > 0) this.resume();
    else this.fail(reason);
  }

  #settle(): void {
    const sink = this.#sink;
    if (!sink || this.#isSettled) return;
    this.#isSettled = true;
    if (this.#copies.length === 0) this.onSettled?.();
    if (this.#failure) sink.fail(this.#failure.error);
    else sink.end();
  }

  /** There is one reader. */
  read(sink: Sink): void {
    this.#sink = sink;
    if (this.#failure) return void this.#settle();
    if (this.#chunks.length === 0 && !this.#isEnded) return void this.resume();
    later(() => {
      const chunks = this.#chunks.splice(0);
      if (chunks.length > 0) this.#sink?.data(concat(chunks));
      if (this.#isEnded) this.#settle();
      else this.resume();
    });
  }

  readAll(done: (bytes: Bytes) => void, fail: (error: unknown) => void): void {
    const chunks: Bytes[] = [];
    this.read({ data: (bytes) => chunks.push(bytes), end: () => done(concat(chunks)), fail });
  }

  resume(): void {
    if (!this.#isEnded && !this.#failure) this.source.pull?.();
  }

  /** Before it is read. */
  clone(): Download {
    const copy = new Download({ pull: () => this.resume() });
    for (const chunk of this.#chunks) copy.data(new Uint8Array(chunk));
    if (this.#failure) copy.fail(this.#failure.error);
    else if (this.#isEnded) copy.end();
    this.#copies.push(copy);
    return copy;
  }
}
