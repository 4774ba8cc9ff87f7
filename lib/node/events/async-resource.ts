import EventEmitter = require('../events');
import { validateString } from '../../base/validate';

interface Resource {
  runInAsyncScope<Result>(run: () => Result): Result;
  emitDestroy(): void;
  asyncId(): number;
  triggerAsyncId(): number;
}

const { AsyncResource }: { AsyncResource: new (name: string, options?: object) => Resource } =
  require('../async_hooks');

/** An emitter whose listeners run in the async context in which it was made. */
export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: Resource;

  constructor(options?: string | { name?: string; captureRejections?: boolean }) {
    const settings = typeof options === 'string' ? { name: options } : options;
    if (new.target === EventEmitterAsyncResource) validateString(settings?.name, 'options.name');
    super(settings);
    this.#resource = Object.assign(new AsyncResource(settings?.name || new.target.name, settings), {
      eventEmitter: this,
    });
  }

  override emit(type: string | symbol, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(() => super.emit(type, ...args));
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): Resource {
    return this.#resource;
  }
}
