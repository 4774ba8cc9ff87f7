import { invalidArgType } from '../../base/errors';
import { validateNumber, validateObject, validateUint32 } from '../../base/validate';
import { failure } from './events';
import { LONGEST_TIMEOUT } from './options';

const timers = binding('timers');

/** How many assertions and subtests a test says that it will have. */
export class Plan {
  readonly #wait: boolean | number;
  #count = 0;
  #onMet: (() => void) | undefined;

  constructor(
    readonly expected: number,
    options: { wait?: boolean | number } = {},
  ) {
    validateUint32(expected, 'count');
    validateObject(options, 'options');
    const { wait = false } = options;
    if (typeof wait === 'number') validateNumber(wait, 'options.wait', 0, LONGEST_TIMEOUT);
    else if (typeof wait !== 'boolean') throw invalidArgType('options.wait', ['boolean', 'number'], wait);
    this.#wait = wait;
  }

  count(): void {
    if (++this.#count === this.expected) this.#onMet?.();
  }

  /** Throws if it is not met, unless it is to wait. */
  check(): Promise<void> | undefined {
    const wait = this.#wait;
    if (this.#count === this.expected) return undefined;
    if (wait === false)
      throw failure('testCodeFailure', `plan expected ${this.expected} assertions but received ${this.#count}`);
    return new Promise((resolve, reject) => {
      const message = () =>
        `plan timed out after ${wait}ms with ${this.#count} assertions when expecting ${this.expected}`;
      const timer =
        wait === true ? undefined : timers.startTimer(() => reject(failure('testTimeoutFailure', message())), wait);
      this.#onMet = () => {
        timers.clearTimeout(timer);
        resolve();
      };
    });
  }
}
