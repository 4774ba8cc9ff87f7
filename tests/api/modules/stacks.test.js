const assert = require('node:assert/strict');
const { getCallSites, inspect } = require('node:util');

const lines = (error) => error.stack.split('\n');

function maker() {
  return new TypeError('wrong');
}
assert.equal(lines(maker())[0], 'TypeError: wrong');
assert.match(lines(maker())[1], /^ {4}at maker \(.*stacks\.test\.js:7:\d+\)$/);
assert.equal(lines(Error())[0], 'Error');
assert.deepEqual(Object.keys(maker()), []);
assert.equal(Object.getPrototypeOf(RangeError), Error);
assert.deepEqual(new AggregateError([1], 'all', { cause: 2 }).errors, [1]);

class Base extends Error {
  constructor() {
    super('own');
    this.name = 'Own';
  }
}
class Derived extends Base {}
const derived = (function thrower() {
  return [new Derived()];
})()[0];
assert.ok(derived instanceof Derived && Error.isError(derived));
assert.equal(lines(derived)[0], 'Own: own');
assert.match(lines(derived)[1], /at thrower /);
derived.stack = 'replaced';
assert.deepEqual([derived.stack, Object.keys(derived)], ['replaced', ['name']]);
assert.equal(lines(Object.freeze(maker()))[0], 'TypeError: wrong');

function inner(target) {
  Error.captureStackTrace(target, inner);
  return target;
}
function outer(target) {
  return [inner(target)][0];
}
assert.match(outer({ name: 'Plain', message: 'object' }).stack, /^Plain: object\n {4}at outer /);
assert.throws(() => Error.captureStackTrace(1), TypeError);

Error.stackTraceLimit = 1;
const short = maker();
Error.stackTraceLimit = undefined;
assert.equal(maker().stack, undefined);
Error.stackTraceLimit = 10;
assert.equal(lines(short).length, 2);

const prepare = Error.prepareStackTrace;
Error.prepareStackTrace = (_error, sites) => sites;
const [site] = maker().stack;
Error.prepareStackTrace = prepare;
assert.deepEqual([site.getFunctionName(), site.getFileName(), site.getLineNumber()], ['maker', __filename, 7]);

const [caller] = (function asker() {
  return [...getCallSites(1)];
})();
assert.deepEqual([caller.functionName, caller.scriptName], ['asker', __filename]);

assert.throws(
  () => null.property,
  (error) => inspect(error).startsWith('TypeError: '),
);
