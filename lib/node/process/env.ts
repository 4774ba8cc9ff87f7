import type { Environment } from './types';

const errors = (): typeof import('../../base/errors') => require('../../base/errors');

/** A name or a value ends at a NUL, as it would in the system's own table. */
const toText = (value: unknown) => `${value}`.split('\0', 1)[0];

/** The traps of this thread's `process.env`. Sharing it with a worker wraps them. */
export let envHandler: ProxyHandler<Environment>;

/**
 * A thread's `process.env`, which takes over `values`. It is a copy, since the system's table is not safe to change
 * while other threads run. Children inherit the copy.
 */
export function createEnv(values: Environment, changed?: (name: string) => void): Environment {
  const { addSecret } = binding('trace');
  if (addSecret) for (const value of Object.values(values)) addSecret(value as string);
  function set(_: Environment, key: string | symbol, value: unknown): boolean {
    const name = toText(key);
    const property = { value: toText(value), writable: true, enumerable: true, configurable: true };
    if (name === '' || name.includes('=')) return true;
    Object.defineProperty(values, name, property);
    addSecret?.(property.value);
    changed?.(name);
    return true;
  }
  envHandler = {
    set,
    defineProperty(_, name, descriptor) {
      const { value, writable, enumerable, configurable } = descriptor;
      if (writable && enumerable && configurable) return set(values, name, value);
      const message =
        'get' in descriptor || 'set' in descriptor
          ? "'process.env' does not accept an accessor(getter/setter) descriptor"
          : "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
      throw errors().codedError(TypeError, 'ERR_INVALID_OBJECT_DEFINE_PROPERTY', message);
    },
    deleteProperty(_, name) {
      if (typeof name === 'string' && delete values[name]) changed?.(name);
      return true;
    },
    preventExtensions: () => false,
  };
  const env = new Proxy(values, envHandler);
  // Otherwise it would be shown as a proxy.
  Object.defineProperty(values, Symbol.for('nodejs.util.inspect.custom'), {
    value: () => ({ ...env }),
    configurable: true,
  });
  return env;
}

export function createMainEnv(): Environment {
  const system = binding('system');
  const values = system.environment();
  // The channel to a parent is this process's alone.
  delete values.NODE_CHANNEL_FD;
  delete values.NODE_UNIQUE_ID;
  delete values.NODE_CHANNEL_SERIALIZATION_MODE;
  return createEnv(values, (name) => name === 'TZ' && system.setTimeZone(values.TZ));
}
