/** What `t.assert` has: most of `node:assert`, snapshots, and whatever the program registers. */
import { validateFunction, validateString } from '../../base/validate';

export type Assertion = (...args: never[]) => unknown;

const assert = require<Record<string, Assertion>>('../assert');
const snapshots = (): typeof import('./snapshots') => require('./snapshots');

export const assertions = new Map<string, Assertion>(
  Object.keys(assert)
    .filter((name) => /^[a-z]/.test(name) && name !== 'strict')
    .map((name) => [name, assert[name]]),
);

for (const name of ['snapshot', 'fileSnapshot'] as const) {
  assertions.set(name, function (this: unknown, ...args) {
    Reflect.apply(snapshots()[name], this, args);
  });
}

export function register(name: string, assertion: Assertion): void {
  validateString(name, 'name');
  validateFunction(assertion, 'fn');
  assertions.set(name, assertion);
}
