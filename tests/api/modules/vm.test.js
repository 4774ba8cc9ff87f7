const assert = require('node:assert/strict');
const vm = require('node:vm');

assert.equal(vm.runInThisContext('var declared = 1; typeof require'), 'undefined');
assert.equal(globalThis.declared, 1);
assert.throws(() => new vm.Script('let = = 1'), SyntaxError);
assert.match(vm.runInThisContext('new Error().stack', { filename: 'named.js', lineOffset: 4 }), /at named\.js:5:/);
assert.equal(vm.compileFunction('return a + b', ['a'], { contextExtensions: [{ b: 2 }] })(1), 3);

const sandbox = vm.createContext({ count: 1, kept: 'kept' });
assert.deepEqual([vm.isContext(sandbox), vm.isContext({})], [true, false]);
vm.runInContext(
  'count++; var kept, made = 2; implied = 3; let lexical = 4; function read() { return count; }',
  sandbox,
);
assert.deepEqual({ ...sandbox, read: 0 }, { count: 2, kept: 'kept', made: 2, implied: 3, read: 0 });
sandbox.count = 10;
sandbox.made = 20;
assert.equal(sandbox.read(), 10);
assert.equal(vm.runInContext('made + lexical + this.count', sandbox), 34);
vm.runInContext('() => { count = 11; }', sandbox)();
assert.equal(sandbox.count, 11);

assert.equal(vm.runInNewContext('typeof process + typeof setTimeout'), 'undefinedundefined');
assert.throws(() => vm.runInNewContext('missing'), { name: 'ReferenceError' });
const foreign = vm.runInNewContext('[1]');
assert.ok(Array.isArray(foreign) && foreign.constructor !== Array);
assert.throws(() => vm.runInContext('1', {}), { code: 'ERR_INVALID_ARG_TYPE' });
assert.rejects(vm.runInNewContext('import("node:fs")'));

// Node ends this search, and rondo's runs out of stack. Neither may crash.
const looped = vm.createContext({});
Object.setPrototypeOf(looped, vm.runInContext('this', looped));
assert.throws(() => vm.runInContext('missing', looped), { name: /^(Reference|Range)Error$/ });
