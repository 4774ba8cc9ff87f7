// The engine's parser looks ahead through parentheses, and takes a division after a private name for a pattern.
const assert = require('node:assert');
const { createHash } = require('node:crypto');

new Function('(class { #a = 1; half() { return this.#a / 2;\n} });');
assert.throws(() => createHash('no such hash'), /not supported/);
