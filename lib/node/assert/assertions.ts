/** An assertion that holds loads no code for failing. */
import { exportLate } from '../../base/late';
import type { Mode } from './equal';
import type { Failure } from './error';
import { type Settings, settings, settingsOf } from './settings';

type Test = (actual: unknown, expected: unknown, self: unknown) => boolean;
type Assertion = (this: unknown, actual: unknown, expected: unknown, ...message: unknown[]) => void;

const errors = (): typeof import('../../base/errors') => require('../../base/errors');
const failures = (): typeof import('./error') => require('./error');

function comparison(name: string, holds: Test, wanted = true, operator = name): Assertion {
  const assertion: Assertion = function (actual, expected, ...message) {
    if (arguments.length < 2) throw errors().missingArgs('actual', 'expected');
    if (holds(actual, expected, this) === wanted) return;
    throw failures().failure(
      { actual, expected, operator, stackStartFn: assertion, diff: settingsOf(this)?.diff },
      message,
    );
  };
  return Object.defineProperty(assertion, 'name', { value: name });
}

function deep(mode: Mode): Test {
  let equality: typeof import('./equal') | undefined;
  return (actual, expected, self) =>
    (equality ??= require<typeof import('./equal')>('./equal')).isDeepEqual(
      actual,
      expected,
      mode === 'strict' && settingsOf(self)?.skipPrototype ? 'structural' : mode,
    );
}

// biome-ignore lint/suspicious/noDoubleEquals: this is what loose means
const isLooselyEqual: Test = (actual, expected) => actual == expected || Object.is(actual, expected);

const isRegExp = (value: unknown): value is RegExp =>
  binding('introspect').classOf(value) === binding('introspect').classOf(/./);

function matching(operator: string, wanted: boolean): Assertion {
  const assertion: Assertion = function (actual, expected, ...message) {
    if (!isRegExp(expected)) throw errors().invalidArgType('regexp', 'RegExp', expected);
    if (typeof actual === 'string' && (expected.exec(actual) !== null) === wanted) return;
    throw failures().failure(
      { actual, expected, operator, stackStartFn: assertion, diff: settingsOf(this)?.diff },
      message,
      () => {
        const { inspect }: typeof import('../../base/inspect/inspect') = require('../../base/inspect/inspect');
        if (typeof actual !== 'string') {
          return `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
        }
        const verdict = wanted ? 'did not match' : 'was expected to not match';
        return `The input ${verdict} the regular expression ${inspect(expected)}. Input:\n\n${inspect(actual)}\n`;
      },
    );
  };
  return Object.defineProperty(assertion, 'name', { value: operator });
}

/** The error for a value that is not truthy. `args` are those of `callee`. */
export function falsy(callee: AnyFunction, args: unknown[]): Error {
  const details: Failure = { actual: args[0], expected: true, operator: '==', stackStartFn: callee };
  const { callText }: typeof import('./source') = require('./source');
  const message = args[1] === undefined || args[1] === null ? [] : args.slice(1);
  const text = message.length === 0 ? callText(callee) : undefined;
  return failures().failure(details, message, () =>
    args.length === 0
      ? 'No value argument passed to `assert.ok()`'
      : text && `The expression evaluated to a falsy value:\n\n  ${text}\n`,
  );
}

function ok(...args: unknown[]): void {
  if (!args[0]) throw falsy(ok, args);
}

function fail(this: unknown, message?: unknown): never {
  throw failures().plainFailure(
    { operator: 'fail', stackStartFn: fail, diff: settingsOf(this)?.diff },
    message,
    'Failed',
  );
}

const shared = {
  ok,
  fail,
  deepStrictEqual: comparison('deepStrictEqual', deep('strict')),
  notDeepStrictEqual: comparison('notDeepStrictEqual', deep('strict'), false),
  strictEqual: comparison('strictEqual', Object.is),
  notStrictEqual: comparison('notStrictEqual', Object.is, false),
  partialDeepStrictEqual: comparison('partialDeepStrictEqual', deep('partial')),
  match: matching('match', true),
  doesNotMatch: matching('doesNotMatch', false),
};

const loose = {
  equal: comparison('equal', isLooselyEqual, true, '=='),
  notEqual: comparison('notEqual', isLooselyEqual, false, '!='),
  deepEqual: comparison('deepEqual', deep('loose')),
  notDeepEqual: comparison('notDeepEqual', deep('loose'), false),
};

const strict: typeof loose = {
  equal: shared.strictEqual,
  notEqual: shared.notStrictEqual,
  deepEqual: shared.deepStrictEqual,
  notDeepEqual: shared.notDeepStrictEqual,
};

export type Assertions = typeof shared &
  typeof loose &
  typeof import('./throwing') &
  Pick<typeof import('./error'), 'AssertionError'>;

export function addAssertions<Target extends object>(target: Target, isStrict: boolean): Target & Assertions {
  Object.assign(target, shared, isStrict ? strict : loose);
  exportLate(target, failures, ['AssertionError']);
  exportLate(target, (): typeof import('./throwing') => require('./throwing'), [
    'throws',
    'rejects',
    'doesNotThrow',
    'doesNotReject',
    'ifError',
  ]);
  return target as Target & Assertions;
}

export function Assert(this: object, given?: Settings): void {
  if (!new.target) {
    throw errors().codedError(
      TypeError,
      'ERR_CONSTRUCT_CALL_REQUIRED',
      'Class constructor Assert cannot be invoked without `new`',
    );
  }
  const options = { strict: true, ...given };
  const validate: typeof import('../../base/validate') = require('../../base/validate');
  const checkChoice: (value: unknown, name: string, choices: string[]) => void = validate.validateOneOf;
  if (options.diff !== undefined) checkChoice(options.diff, 'options.diff', ['simple', 'full']);
  settings.set(this, options);
  addAssertions(this, options.strict);
}
