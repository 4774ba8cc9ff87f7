import { Assert, addAssertions, falsy } from './assertions';

function assert(...args: unknown[]): void {
  if (!args[0]) throw falsy(assert, args);
}

function strict(...args: unknown[]): void {
  if (!args[0]) throw falsy(strict, args);
}

const strictAssert = addAssertions(strict, true);
Object.assign(strict, { strict, Assert });

export = Object.assign(addAssertions(assert, false), { strict: strictAssert, Assert });
