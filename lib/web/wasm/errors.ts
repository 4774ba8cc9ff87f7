function defineError(name: string): ErrorConstructor {
  // Not a class: like the language's own, it may be called without `new`.
  function Type(...args: [string?]): Error {
    return Reflect.construct(Error, args, new.target ?? Type);
  }
  const hidden = { writable: true, configurable: true };
  Object.setPrototypeOf(Type.prototype, Error.prototype);
  Object.defineProperties(Type.prototype, { name: { value: name, ...hidden }, message: { value: '', ...hidden } });
  return Object.defineProperty(Object.setPrototypeOf(Type, Error), 'name', { value: name });
}

export const CompileError = defineError('CompileError');
export const LinkError = defineError('LinkError');
export const RuntimeError = defineError('RuntimeError');

/** A CompileError, since programs try a module that needs the feature and then one that does not. */
export function lacking(feature: string): Error {
  const error = new CompileError(`WebAssembly with ${feature} is not implemented in rondo`);
  return Object.assign(error, { code: 'ERR_RONDO_UNSUPPORTED' });
}

export function trap(message: string): never {
  throw new RuntimeError(message);
}
