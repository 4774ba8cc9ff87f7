/** https://w3c.github.io/web-locks/, for a page that is the only one of its site. */
import { type AbortSignal, isAbortSignal, onAbort } from '../web/abort';
import { defineInterface, domException, illegalConstructor } from '../web/webidl';

const CREATE = Symbol('create');

/** @global window */
export class Lock {
  #request: Request;

  constructor(key: symbol, request: Request) {
    if (key !== CREATE) throw illegalConstructor();
    this.#request = request;
  }

  get name(): string {
    return this.#request.name;
  }

  get mode(): string {
    return this.#request.mode;
  }
}
defineInterface(Lock);

interface Options {
  mode?: string;
  ifAvailable?: boolean;
  steal?: boolean;
  signal?: AbortSignal;
}

type Callback = (lock: Lock | null) => unknown;

interface Request extends PromiseWithResolvers<unknown> {
  name: string;
  mode: string;
  callback: Callback;
  signal?: AbortSignal;
  stopWatching?(): void;
}

const held = new Set<Request>();
/** Oldest first. */
const pending = new Set<Request>();

/** A browser keeps its locks in another process, so an answer has no fixed place among the page's tasks. */
const answer = (task: () => void) => binding('loop').queueLooseTask('system', 'lock', task);

function isGrantable(request: Request): boolean {
  const isRival = ({ name }: Request) => name === request.name;
  const first = pending.values().find(isRival) ?? request;
  const clashes = (other: Request) => isRival(other) && (other.mode === 'exclusive' || request.mode === 'exclusive');
  return first === request && !held.values().some(clashes);
}

function grantAll(): void {
  for (const request of pending) if (isGrantable(request)) grant(request);
}

function release(request: Request): void {
  pending.delete(request);
  held.delete(request);
  grantAll();
}

const call = (callback: Callback, lock: Lock | null) => new Promise((resolve) => resolve(callback(lock)));

function grant(request: Request): void {
  pending.delete(request);
  held.add(request);
  answer(() => {
    if (request.signal?.aborted) return;
    request.stopWatching?.();
    const end = (settle: (result: unknown) => void) => (result: unknown) => {
      release(request);
      settle(result);
    };
    call(request.callback, new Lock(CREATE, request)).then(end(request.resolve), end(request.reject));
  });
}

function check(name: string, callback: unknown, { mode = 'exclusive', ifAvailable, steal, signal }: Options): void {
  if (typeof callback !== 'function') throw new TypeError('The callback is not a function.');
  if (mode !== 'exclusive' && mode !== 'shared') throw new TypeError(`'${mode}' is not a lock's mode.`);
  if (signal !== undefined && !isAbortSignal(signal)) throw new TypeError('The signal is not an AbortSignal.');
  if (name.startsWith('-')) throw domException("A lock's name cannot start with '-'.", 'NotSupportedError');
  if ((steal && (ifAvailable || mode === 'shared')) || (signal && (steal || ifAvailable)))
    throw domException('These options cannot be used together.', 'NotSupportedError');
  signal?.throwIfAborted();
}

function submit(request: Request, { ifAvailable, steal, signal }: Options): void {
  if (steal) {
    for (const other of held)
      if (other.name === request.name && held.delete(other))
        answer(() =>
          other.reject(domException("Lock broken by another request with the 'steal' option.", 'AbortError')),
        );
    grant(request);
  } else if (ifAvailable && !isGrantable(request)) {
    answer(() => request.resolve(call(request.callback, null)));
  } else {
    request.signal = signal;
    request.stopWatching =
      signal &&
      onAbort(signal, () => {
        request.reject(signal.reason);
        release(request);
      });
    pending.add(request);
    grantAll();
  }
}

/** @global window */
export class LockManager {
  constructor() {
    throw illegalConstructor();
  }

  request(given: string, ...rest: [Callback] | [Options | undefined, Callback]): Promise<unknown> {
    const result = Promise.withResolvers<unknown>();
    try {
      const [options, callback] = rest.length === 1 ? [{}, rest[0]] : [rest[0] ?? {}, rest[1]];
      check(`${given}`, callback, options);
      submit({ ...result, name: `${given}`, mode: (options as Options).mode ?? 'exclusive', callback }, options);
    } catch (error) {
      result.reject(error);
    }
    return result.promise;
  }

  query(): Promise<object> {
    const list = (requests: Set<Request>) => [...requests].map(({ name, mode }) => ({ clientId: 'page', mode, name }));
    const state = { held: list(held), pending: list(pending) };
    return new Promise((resolve) => answer(() => resolve(state)));
  }
}
defineInterface(LockManager);

export const locks: LockManager = Object.create(LockManager.prototype);
