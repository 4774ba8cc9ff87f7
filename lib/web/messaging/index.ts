/** MessageChannel and MessagePort. Queues and delivery are C, in src/api/messaging. */
import { defineEventHandlers, Event, EventTarget, fire, MessageEvent } from '../events';
import { defineInterface, illegalConstructor } from '../webidl';

const native = binding('ports');
const { followsWebIdl, portsAreHandles } = binding('loop').rules;

/** @global node window worker */
export class MessagePort extends EventTarget {
  constructor() {
    super();
    throw Object.assign(illegalConstructor(), { code: 'ERR_CONSTRUCT_CALL_INVALID' });
  }
}

export const portPrototype = MessagePort.prototype;
Object.assign(portPrototype, { postMessage: native.postMessage, start: native.start, close: native.close });
defineEventHandlers(portPrototype, ['message', 'messageerror']);
defineInterface(MessagePort);

if (!portsAreHandles) {
  const handler = Object.getOwnPropertyDescriptor(portPrototype, 'onmessage');
  Object.defineProperty(portPrototype, 'onmessage', {
    set(this: NativePort, value: unknown) {
      handler?.set?.call(this, value);
      native.start.call(this);
    },
  });
} else {
  binding('loop').node.extendPort(portPrototype);
}

/** @global node window worker */
export class MessageChannel {
  declare readonly port1: NativePort;
  declare readonly port2: NativePort;
  #ports = native.newPair();

  constructor() {
    if (followsWebIdl) return;
    [this.port1, this.port2] = this.#ports;
  }

  // On Node the ports are own properties, and in a browser accessors.
  static {
    for (const [index, name] of followsWebIdl ? ['port1', 'port2'].entries() : []) {
      function get(this: MessageChannel) {
        return this.#ports[index];
      }
      Object.defineProperty(MessageChannel.prototype, name, { get, configurable: true });
    }
  }
}
if (followsWebIdl) defineInterface(MessageChannel);

/** Ports that came in the place of a transferred stream, which the program does not see. */
export const carriers = new WeakSet<object>();

// src/api/messaging/port.c calls the rest.

export function withPorts(details: object | undefined, ports: object[]): object {
  return { ...details, ports: Object.freeze(ports.filter((port) => !carriers.has(port))) };
}

export function warnOfLostChannel(): void {
  const { warn }: typeof import('../../base/warnings') = require('../../base/warnings');
  warn('The target port was posted to itself, and the communication channel was lost');
}

export function fireClose(port: MessagePort): void {
  fire(port, new Event('close'));
}

/** `recipient` is a function for the ports of a Node worker, which leave the error to the loop. */
export function fireMessageError(recipient: object, error: unknown): void {
  if (typeof recipient === 'function') throw error;
  fire(recipient, new MessageEvent('messageerror', { data: followsWebIdl ? null : error }));
}
