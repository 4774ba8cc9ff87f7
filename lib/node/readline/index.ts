import { defineLate, exportLate } from '../../base/late';
import { Interface as Base, kAsk } from './interface';
import type { Signal } from '../stream/types';

export { clearLine, clearScreenDown, cursorTo, moveCursor } from './cursor';

type Answer = (line: string) => void;

const promises = (): typeof import('./promises') => require('./promises');

class Interface extends Base {
  question(query: string, ...rest: [Answer] | [{ signal?: Signal } | null, Answer]): void {
    const [options, answer] = typeof rest[0] === 'function' ? [null, rest[0]] : [rest[0], rest[1]];
    if (typeof answer === 'function') this[kAsk](query, options?.signal, answer);
  }
}

Object.defineProperty(Interface.prototype.question, Symbol.for('nodejs.util.promisify.custom'), {
  get: () => promises().Interface.prototype.question,
});

// Old programs call the class without `new`.
const CallableInterface = new Proxy(Interface, { apply: (Class, _, args) => Reflect.construct(Class, args) });
Interface.prototype.constructor = CallableInterface;

export { CallableInterface as Interface };

export function createInterface(...args: ConstructorParameters<typeof Base>): Interface {
  return new Interface(...args);
}

exportLate(exports, (): typeof import('./keys') => require('./keys'), ['emitKeypressEvents']);
defineLate(exports, ['promises'], promises);
