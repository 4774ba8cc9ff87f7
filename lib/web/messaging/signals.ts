/** Node's transferable AbortSignal. A port travels in its place, and carries the reason if it aborts. */
import { invalidArgType } from '../../base/errors';
import { AbortController, type AbortSignal, isAbortSignal, onAbort } from '../abort';
import { carriers } from '../messaging';

const ports = binding('ports');

export type Description = { reason: unknown } | { port: NativePort };

const transferable = new WeakSet<object>();
/** For the signals in a transfer list that is being cloned. */
const descriptions = new WeakMap<object, Description>();

export function transferableAbortSignal(signal: unknown): AbortSignal {
  if (!isAbortSignal(signal)) throw invalidArgType('signal', 'AbortSignal', signal);
  transferable.add(signal);
  return signal;
}

export function transferableAbortController(): AbortController {
  const controller = new AbortController();
  transferable.add(controller.signal);
  return controller;
}

function portsFor(signal: AbortSignal): NativePort[] {
  if (signal.aborted) {
    descriptions.set(signal, { reason: signal.reason });
    return [];
  }
  const [near, port] = ports.newPair();
  descriptions.set(signal, { port });
  onAbort(signal, () => {
    ports.postMessage.call(near, signal.reason);
    ports.close.call(near);
  });
  return [port];
}

export function substitute(list: unknown[]): void {
  list.splice(
    0,
    list.length,
    ...list.flatMap((entry) => (transferable.has(entry as object) ? portsFor(entry as AbortSignal) : [entry])),
  );
}

/** Undefined for a signal that is cloned as any other object. */
export function describe(signal: object): Description | undefined {
  const description = descriptions.get(signal);
  descriptions.delete(signal);
  return description;
}

export function rebuild(description: Description): AbortSignal {
  const controller = transferableAbortController();
  if ('reason' in description) {
    controller.abort(description.reason);
  } else {
    const { port } = description;
    carriers.add(port);
    ports.forward(port, (reason: unknown, isEnd?: true) => isEnd || controller.abort(reason));
    ports.start.call(port);
    ports.unref.call(port);
  }
  return controller.signal;
}
