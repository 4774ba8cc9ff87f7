/** https://html.spec.whatwg.org/multipage/web-messaging.html#broadcasting-to-other-browsing-contexts */
import { missingArgs } from '../../base/errors';
import { DOMException } from '../dom-exception';
import { defineEventHandlers, EventTarget } from '../events';
import { ORIGIN } from '../url/site';
import { defineInterface, INSPECT } from '../webidl';

const native = binding('ports');
const { portsAreHandles } = binding('loop').rules;

/** The port of a channel, for `receiveMessageOnPort`. */
export let portOfChannel: (value: object) => NativePort | undefined;

/** @global node window worker */
export class BroadcastChannel extends EventTarget {
  #name: string;
  #port: NativePort;

  constructor(name: unknown) {
    if (arguments.length === 0) throw missingArgs('name');
    super();
    this.#name = `${name}`;
    this.#port = native.joinBroadcast(this.#name);
    native.forward(this.#port, this, portsAreHandles ? undefined : { origin: ORIGIN });
    native.start.call(this.#port);
    native.ref.call(this.#port);
  }

  get name(): string {
    return this.#name;
  }

  postMessage(message: unknown): void {
    if (arguments.length === 0) throw missingArgs('message');
    if (!native.isOpen.call(this.#port)) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    native.postMessage.call(this.#port, message);
  }

  close(): void {
    native.close.call(this.#port);
  }

  [INSPECT](depth: number, options: object, inspect: (value: object, options: object) => string): string {
    const fields = { name: this.#name, active: native.isOpen.call(this.#port) };
    return depth < 0 ? 'BroadcastChannel' : `BroadcastChannel ${inspect(fields, options)}`;
  }

  static {
    portOfChannel = (value) => (#port in value ? value.#port : undefined);
    for (const method of portsAreHandles ? (['ref', 'unref'] as const) : []) {
      function changeReference(this: BroadcastChannel) {
        native[method].call(this.#port);
        return this;
      }
      Object.assign(BroadcastChannel.prototype, { [method]: changeReference });
    }
  }
}
defineEventHandlers(BroadcastChannel.prototype, ['message', 'messageerror']);
defineInterface(BroadcastChannel);
