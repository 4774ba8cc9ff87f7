/** Web IDL's conventions for interfaces that are written as classes. */

const { defineProperty, getOwnPropertyNames } = Object;
const ENUMERABLE = { enumerable: true };

interface Class {
  name: string;
  prototype: object;
}

/** Makes the members enumerable, and gives instances their `[object Name]`. */
export function defineInterface(Interface: Class, constants?: Record<string, number>): void {
  const { prototype } = Interface;
  for (const name of getOwnPropertyNames(prototype)) {
    if (name !== 'constructor') defineProperty(prototype, name, ENUMERABLE);
  }
  defineProperty(prototype, Symbol.toStringTag, { value: Interface.name, configurable: true });
  if (constants) defineConstants(Interface, constants);
}

export function defineConstants(Interface: Class, constants: Record<string, number>): void {
  for (const name of Object.keys(constants)) {
    const constant = { value: constants[name], enumerable: true };
    defineProperty(Interface, name, constant);
    defineProperty(Interface.prototype, name, constant);
  }
}

export function illegalConstructor(): TypeError {
  return Object.assign(new TypeError('Illegal constructor'), { code: 'ERR_ILLEGAL_CONSTRUCTOR' });
}

export const invalidThis = (name: string): Error =>
  require<typeof import('../base/errors')>('../base/errors').invalidThis(name);

/** A DOMException to throw. The class is loaded only now. */
export function domException(message: string, name: string): Error {
  return require<typeof import('./dom-exception')>('./dom-exception').createDOMException(message, name);
}

/** The key under which `util.inspect` looks for an object's own way to show itself. */
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/** Shows instances as their class's name and the named fields, and then those that `hidden` works out. */
export function inspectFields(
  Interface: Class,
  names: string[],
  hidden: Record<string, (self: object) => unknown> = {},
): void {
  // Node's two oldest take any receiver, and go by their bare names where they are too deep to show.
  const isLax = Interface.name === 'Event' || Interface.name === 'EventTarget';
  const { [INSPECT]: value } = {
    [INSPECT](this: Record<string, unknown>, depth: number, options: { depth: number | null }, inspect: Inspect) {
      if (!isLax && !(this instanceof (Interface as typeof Object))) throw invalidThis(Interface.name);
      const { name } = this.constructor;
      if (depth < 0) return isLax ? name : this;
      const fields = Object.fromEntries(names.map((field) => [field, this[field]]));
      for (const field of Object.keys(hidden)) fields[field] = hidden[field](this);
      return `${name} ${inspect(fields, { ...options, depth: options.depth === null ? null : options.depth - 1 })}`;
    },
  };
  defineProperty(Interface.prototype, INSPECT, { value, writable: true, configurable: true });
}

type Inspect = (value: unknown, options: object) => string;
