/** A page's Worker: the parent's side of a thread. https://html.spec.whatwg.org/multipage/workers.html */
import { DOMException } from '../../web/dom-exception';
import { defineEventHandlers, ErrorEvent, EventTarget, fire } from '../../web/events';
import { currentSite, isSameOrigin, resolveUrl } from '../../web/url/site';
import { defineInterface } from '../../web/webidl';
import type { ToParent } from '../parent-link';
import type { Payload } from './worker-scope';

const ports = binding('ports');
const workers = binding('workers');

interface WorkerOptions {
  name?: unknown;
  type?: unknown;
}

/** A blob URL means something only to the thread that made it, and only until it is revoked. */
function readBlob(url: string, type: Payload['type']): string | null {
  try {
    return require<typeof import('./worker-scripts')>('./worker-scripts').loadScript(
      url,
      type === 'module' ? 'javascript' : type,
    ).text;
  } catch {
    return null;
  }
}

function readOptions(reference: string, options: WorkerOptions | null): Payload {
  const name = `${options?.name ?? ''}`;
  const type = `${options?.type ?? 'classic'}`;
  if (type !== 'classic' && type !== 'module') throw new TypeError(`'${type}' is not a valid type of worker.`);
  const url = resolveUrl(reference);
  if (url === undefined) throw new DOMException(`'${reference}' is not a valid URL.`, 'SyntaxError');
  if (!isSameOrigin(url) && !/^(?:blob|data):/.test(url)) {
    throw new DOMException(`The script at '${url}' is not of the page's origin.`, 'SecurityError');
  }
  return {
    name,
    type,
    url,
    site: currentSite(),
    source: url.startsWith('blob:') ? readBlob(url, type) : undefined,
  };
}

/** @global window worker */
export class Worker extends EventTarget {
  #id: number;
  #port: NativePort;
  #isOver = false;

  constructor(url: unknown, options: WorkerOptions | null = null) {
    if (arguments.length === 0) throw new TypeError("Failed to construct 'Worker': 1 argument required.");
    super();
    const thread = workers.start(readOptions(`${url}`, options), undefined, 0);
    if (typeof thread === 'number') {
      const { describeErrno }: typeof import('../../base/errors') = require('../../base/errors');
      throw new DOMException(`A worker could not start: ${describeErrno(thread)[1]}.`, 'QuotaExceededError');
    }
    this.#id = thread.id;
    this.#port = thread.port;
    ports.forward(thread.port, this);
    ports.forward(thread.control, (message: ToParent, isEnd?: true) => (isEnd ? this.#end() : this.#hear(message)));
    ports.start.call(thread.port);
    ports.start.call(thread.control);
  }

  #hear(message: ToParent): void {
    if (this.#isOver) return;
    if (message === 'failed to load') {
      fire(this, 'error', { cancelable: true });
      return;
    }
    const details = { ...message.details, error: null };
    if (!fire(this, new ErrorEvent('error', { ...details, cancelable: true }))) return;
    require<typeof import('../report')>('../report').reportErrorEvent(details, message.text);
  }

  #end(): void {
    this.#isOver = true;
    workers.join(this.#id);
  }

  postMessage(message: unknown, transfer: unknown = undefined): void {
    if (arguments.length === 0) throw new TypeError("Failed to execute 'postMessage': 1 argument required.");
    ports.postMessage.call(this.#port, message, transfer);
  }

  terminate(): void {
    ports.close.call(this.#port);
    if (!this.#isOver) workers.stop(this.#id);
    this.#isOver = true;
  }
}
defineEventHandlers(Worker.prototype, ['message', 'messageerror', 'error']);
defineInterface(Worker);
