const assert = require('node:assert/strict');
const Module = require('node:module');
const tree = require('./fixtures/tree.cjs');

const root = tree({
  'saved.js': '#!/usr/bin/env node\r\nexports.self = this;\r\nreturn;\r\nthrow 1; // no line break',
  'counts.js': 'module.exports = globalThis.count = (globalThis.count ?? 0) + 1;',
  'throws.js': 'globalThis.tries = (globalThis.tries ?? 0) + 1; throw new Error("boom");',
  'bad.json': '{"a": }',
  'words.text': 'one two',
  'ring-a.js': 'exports.early = 1; exports.seen = require("./ring-b"); exports.late = 1;',
  'ring-b.js': 'module.exports = Object.keys(require("./ring-a"));',
});

assert.equal(require.main, module);
assert.equal(process.mainModule, module);
assert.equal(global, globalThis);
assert.ok(module instanceof Module);
assert.deepEqual([module.id, module.filename, module.path, module.loaded], ['.', __filename, __dirname, false]);

const saved = require(`${root}/saved.js`);
assert.equal(saved.self, saved);
assert.equal(require.cache[`${root}/saved.js`].parent, module);
assert.equal(module.children.at(-1).exports, saved);
assert.deepEqual(require(`${root}/ring-a`).seen, ['early']);

assert.deepEqual([require(`${root}/counts`), require(`${root}/counts.js`)], [1, 1]);
delete require.cache[`${root}/counts.js`];
assert.equal(require(`${root}/counts`), 2);
for (const tries of [1, 2]) {
  assert.throws(() => require(`${root}/throws`), /boom/);
  assert.equal(globalThis.tries, tries);
}
assert.throws(() => require(`${root}/bad.json`), { name: 'SyntaxError', message: /bad\.json: / });
assert.throws(() => require('./none'), { code: 'MODULE_NOT_FOUND', requireStack: [__filename] });
assert.throws(() => require(1), { code: 'ERR_INVALID_ARG_TYPE' });
assert.throws(() => require(''), { code: 'ERR_INVALID_ARG_VALUE' });

// The ways in which tools change the loader.
require.extensions['.text'] = (loaded, filename) => {
  loaded._compile(`module.exports = '${require('node:fs').readFileSync(filename, 'utf8')}'.split(' ');`, filename);
};
assert.deepEqual(require(`${root}/words`), ['one', 'two']);
const { _load, _resolveFilename } = Module;
Module._resolveFilename = (request, ...rest) => _resolveFilename(request.replace('~', root), ...rest);
assert.equal(require('~/saved'), saved);
Module._load = (request, ...rest) => (request === 'made-up' ? 7 : _load(request, ...rest));
assert.equal(require('made-up'), 7);
require.cache.os = { exports: 'replaced', loaded: true };
assert.equal(require('os'), 'replaced');
assert.equal(typeof require('node:os').tmpdir, 'function');
delete require.cache.os;

assert.deepEqual(['fs', 'node:fs', 'test', 'node:test', 'none'].map(Module.isBuiltin), [
  true,
  true,
  false,
  true,
  false,
]);
process.removeAllListeners('warning');
for (const name of Module.builtinModules) if (name !== 'node:ffi') assert.ok(require(name), name);
