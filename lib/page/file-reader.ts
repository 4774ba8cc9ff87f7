/** https://w3c.github.io/FileAPI/#APIASynch */
import { type Blob, blobBytes } from '../web/blob';
import { decoderFor, markedEncoding } from './scripts/decoding';
import { DOMException } from '../web/dom-exception';
import { defineEventHandlers, EventTarget, fire, ProgressEvent } from '../web/events';
import { defineInterface } from '../web/webidl';

const loop = binding('loop');

const EMPTY = 0;
const LOADING = 1;
const DONE = 2;

type Result = string | ArrayBuffer;

/** @global window worker */
export class FileReader extends EventTarget {
  #state = EMPTY;
  #result: Result | null = null;
  #error: DOMException | null = null;
  /** Goes up with each abort, which drops the tasks of that read. */
  #aborts = 0;

  get readyState(): number {
    return this.#state;
  }

  get result(): Result | null {
    return this.#result;
  }

  get error(): DOMException | null {
    return this.#error;
  }

  readAsArrayBuffer(blob: Blob): void {
    this.#read(blob, (bytes) => bytes.slice().buffer);
  }

  readAsBinaryString(blob: Blob): void {
    this.#read(blob, (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  }

  readAsText(blob: Blob, encoding: string | undefined = undefined): void {
    this.#read(blob, (bytes) => {
      const charset = /;\s*charset="?([^";\s]+)/.exec(blob.type)?.[1];
      return decoderFor(markedEncoding(bytes), encoding, charset).decode(bytes);
    });
  }

  readAsDataURL(blob: Blob): void {
    this.#read(blob, (bytes) => {
      return `data:${blob.type || 'application/octet-stream'};base64,${binding('text').decode(bytes, 'base64')}`;
    });
  }

  abort(): void {
    this.#result = null;
    if (this.#state !== LOADING) return;
    this.#aborts++;
    this.#error = new DOMException('The read was aborted.', 'AbortError');
    this.#finish('abort', 0, 0);
  }

  #read(blob: Blob, convert: (bytes: Uint8Array<ArrayBuffer>) => Result): void {
    const bytes = blobBytes(blob);
    if (!bytes) throw new TypeError('FileReader: the argument is not a Blob.');
    if (this.#state === LOADING) throw new DOMException('The reader is already reading.', 'InvalidStateError');
    this.#state = LOADING;
    this.#result = this.#error = null;
    const aborts = this.#aborts;
    const queue = (step: () => void) => loop.queueLooseTask('system', 'blob', () => aborts === this.#aborts && step());
    const size = bytes.length;
    queue(() => this.#report('loadstart', 0, size));
    if (size > 0) queue(() => this.#report('progress', size, size));
    queue(() => {
      this.#result = convert(bytes);
      this.#finish('load', size, size);
    });
  }

  #finish(type: string, loaded: number, total: number): void {
    this.#state = DONE;
    this.#report(type, loaded, total);
    // A listener may have started another read.
    if (this.#state === DONE) this.#report('loadend', loaded, total);
  }

  #report(type: string, loaded: number, total: number): void {
    fire(this, new ProgressEvent(type, { lengthComputable: true, loaded, total }));
  }
}
defineEventHandlers(FileReader.prototype, ['loadstart', 'progress', 'load', 'abort', 'error', 'loadend']);
defineInterface(FileReader, { EMPTY, LOADING, DONE });
