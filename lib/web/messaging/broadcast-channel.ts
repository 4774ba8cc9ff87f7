/** https://html.spec.whatwg.org/multipage/web-messaging.html#broadcasting-to-other-browsing-contexts */
import { invalidThis, missingArgs } from '../../base/errors';
import { DOMException } from '../dom-exception';
import { defineEventHandlers, EventTarget } from '../events';
import { currentSite } from '../url/site';
import { defineInterface, INSPECT } from '../webidl';

const native = binding('ports');
const { portsAreHandles } = binding('loop').rules;

/** The port of a channel, for `receiveMessageOnPort`. */
export let portOfChannel: (value: object) => NativePort | undefined;

function ownPort(channel: object): NativePort {
  const port = Object(channel) === channel && portOfChannel(channel);
  if (!port) throw invalidThis('BroadcastChannel');
  return port;
}

/** @global node window worker */
export class BroadcastChannel extends EventTarget {
  #name: string;
  #port: NativePort;

  constructor(name: unknown) {
    if (arguments.length === 0) throw missingArgs('name');
    super();
    this.#name = `${name}`;
    this.#port = native.joinBroadcast(this.#name);
    native.forward(this.#port, this, portsAreHandles ? undefined : { origin: currentSite().origin });
    native.start.call(this.#port);
    native.ref.call(this.#port);
  }

  get name(): string {
    ownPort(this);
    return this.#name;
  }

  postMessage(message: unknown): void {
    const port = ownPort(this);
    if (arguments.length === 0) throw missingArgs('message');
    if (!native.isOpen.call(port)) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    native.postMessage.call(port, message);
  }

  close(): void {
    native.close.call(ownPort(this));
  }

  [INSPECT](depth: number, options: object, inspect: (value: object, options: object) => string): string {
    const fields = { name: this.#name, active: native.isOpen.call(this.#port) };
    return depth < 0 ? 'BroadcastChannel' : `BroadcastChannel ${inspect(fields, options)}`;
  }

  static {
    portOfChannel = (value) => (#port in value ? value.#port : undefined);
    for (const method of portsAreHandles ? (['ref', 'unref'] as const) : []) {
      function changeReference(this: BroadcastChannel) {
        native[method].call(ownPort(this));
        return this;
      }
      Object.assign(BroadcastChannel.prototype, { [method]: changeReference });
    }
  }
}
defineEventHandlers(BroadcastChannel.prototype, ['message', 'messageerror']);
defineInterface(BroadcastChannel);
