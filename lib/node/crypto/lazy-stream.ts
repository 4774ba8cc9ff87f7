/**
 * A hash or a cipher is a Transform, but few programs use it as one. It becomes one, and streams load, only when one does.
 * @inert
 */

const transform = (): typeof import('../stream/transform') => require('../stream/transform');

export class LazyStream {
  readonly #options: object | undefined;
  #isStream = false;

  constructor(options?: object) {
    this.#options = options;
  }

  static {
    const inherit = () => {
      const { prototype } = transform().Transform;
      Object.setPrototypeOf(LazyStream.prototype, prototype);
      return prototype;
    };
    const standIn = new Proxy(
      {},
      {
        get: (_, key, receiver) => Reflect.get(inherit(), key, receiver),
        has: (_, key) => key in inherit(),
        getPrototypeOf: inherit,
      },
    );
    for (const name of ['_events', '_readableState', '_writableState']) {
      Object.defineProperty(LazyStream.prototype, name, {
        get(this: LazyStream) {
          if (!(#isStream in this) || this.#isStream) return undefined;
          this.#isStream = true;
          inherit();
          Reflect.apply(transform().Transform, this, [{ ...this.#options, decodeStrings: false }]);
          return Reflect.get(this, name);
        },
        set(value) {
          Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
        },
      });
    }
    Object.setPrototypeOf(LazyStream.prototype, standIn);
  }
}
