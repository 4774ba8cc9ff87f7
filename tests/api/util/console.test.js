const assert = require('assert');

const written = [];
const { write } = process.stdout;
process.stdout.write = (text) => written.push(text);
console.log('a', 1);
console.group('group');
console.log({ b: 2 });
console.groupEnd();
console.count();
console.time();
console.timeEnd();
process.stdout.write = write;
assert.match(written.join(''), /^a 1\ngroup\n {2}\{ b: 2 \}\ndefault: 1\ndefault: [\d.]+m?s\n$/);

const { error } = console;
console.error = (text) => written.push(text);
console.trace('here %d', 1);
console.error = error;
assert.match(written.at(-1), /^Trace: here 1\n {4}at .*console\.test\.js:/);

assert.strictEqual(require('console'), console);
assert.ok(console instanceof console.Console);
