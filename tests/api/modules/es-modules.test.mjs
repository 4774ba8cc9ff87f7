import assert from 'node:assert/strict';
import fs, { promises, readFileSync } from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import * as util from 'node:util';
import tree from './fixtures/tree.cjs';

const root = tree({
  'named.cjs': 'exports.a = 1; Object.assign(exports, { hidden: 2 }); globalThis.runs = (globalThis.runs ?? 0) + 1;',
  'minified.cjs': 'var b=1;Object.defineProperty(exports,"b",{enumerable:!0,get:function(){return b}});',
  'again.cjs': "module.exports = require('./named.cjs');",
  'uses-default.mjs': "import all from './named.cjs'; export default all;",
  'uses-hidden.mjs': "import { hidden } from './named.cjs';",
  'detected.js': '#!/usr/bin/env node\r\nexport const meta = import.meta;\r\n',
  'detected-by-await.js': 'globalThis.awaited = await 1;',
  'typed/package.json': { type: 'commonjs' },
  'typed/refused.js': 'export {};',
  'data.json': '\ufeff{"a":\r\n1}',
  'notes.txt': '',
  'default.mjs': 'export default 1; export const b = 2;',
  'replaced.mjs': "const value = () => {}; export { value as 'module.exports' };",
  'async-inside.mjs': "export const f = async () => await 1; export const text = 'await';",
  'waits.mjs': 'for await (const _ of []);',
  'waits-below.mjs': "import './waits.mjs';",
  'throws.mjs': "throw new RangeError('boom');",
  'throws-late.mjs': "import './waits.mjs'; throw new RangeError('late');",
  'broken.mjs': 'export let = ;',
  'cycle-a.mjs': "import './cycle-b.mjs'; import './appears.mjs'; export const a = 1;",
  'cycle-b.mjs': "export { a } from './cycle-a.mjs';",
  'loop.mjs': "import './loop.cjs';",
  'loop.cjs': "require('./loop.mjs');",
  'self.mjs': "import { createRequire } from 'node:module'; createRequire(import.meta.url)('./above.mjs');",
  'above.mjs': "import './self.mjs';",
  'outer.mjs': "import './default.mjs'; export { default } from './inner.cjs';",
  'inner.cjs': "module.exports = require('./default.mjs').b;",
});
const load = (name, options) => import(`${root}/${name}`, options);
const require = createRequire(`${root}/`);

assert.equal(import.meta.main, true);
assert.equal(import.meta.resolve('./none.js'), new URL('none.js', import.meta.url).href);
assert.equal(promises, fs.promises);
assert.equal(util.parseArgs, util.default.parseArgs);
const original = fs.readFileSync;
fs.readFileSync = (...args) => original(...args);
assert.equal(readFileSync, original);
syncBuiltinESMExports();
assert.equal(readFileSync, fs.readFileSync);

assert.deepEqual((await load('uses-default.mjs')).default, { a: 1, hidden: 2 });
assert.deepEqual(Object.keys(await load('again.cjs')), ['a', 'default', 'module.exports']);
assert.equal((await load('named.cjs')).a, 1);
assert.equal((await load('minified.cjs')).b, undefined);
assert.equal(globalThis.runs, 1);
await assert.rejects(load('uses-hidden.mjs'), { name: 'SyntaxError', message: /'hidden'/ });

const { meta } = await load('detected.js?query');
assert.deepEqual(
  [meta.url, meta.filename, meta.dirname, meta.main],
  [`file://${root}/detected.js?query`, `${root}/detected.js`, root, false],
);
assert.notEqual((await load('detected.js')).meta, meta);
await load('detected-by-await.js');
assert.equal(globalThis.awaited, 1);
await assert.rejects(load('typed/refused.js'), SyntaxError);
await assert.rejects(load('notes.txt'), { code: 'ERR_UNKNOWN_FILE_EXTENSION' });

const asJson = { with: { type: 'json' } };
assert.equal((await load('data.json', asJson)).default, require('./data.json'));
await assert.rejects(load('default.mjs', asJson), { code: 'ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE' });
assert.equal((await import('data:text/javascript,export default "%C3%A9"')).default, 'é');
assert.equal((await import(`data:text/javascript;base64,${btoa('export { sep } from "path"')}`)).sep, '/');
assert.deepEqual((await import('data:application/json,[1]', asJson)).default, [1]);
assert.equal((await new Function('return import("node:path")')()).sep, '/');

assert.equal((await load('outer.mjs')).default, 2);
assert.deepEqual({ ...require('./default.mjs') }, { __esModule: true, b: 2, default: 1 });
assert.equal(typeof require('./replaced.mjs'), 'function');
assert.equal(require('./async-inside.mjs'), await load('async-inside.mjs'));
assert.throws(() => require('./waits-below.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
await assert.rejects(load('loop.mjs'), { code: 'ERR_REQUIRE_CYCLE_MODULE' });
await assert.rejects(load('above.mjs'), { code: 'ERR_REQUIRE_CYCLE_MODULE' });

// A failure is reported to its importer alone, each time.
assert.throws(() => require('./throws.mjs'), RangeError);
for (const name of ['throws.mjs', 'throws-late.mjs']) {
  const first = await load(name).catch((error) => error);
  assert.ok(first instanceof RangeError);
  assert.equal(await load(name).catch((error) => error), first);
}
await assert.rejects(load('broken.mjs'), SyntaxError);
await assert.rejects(load('cycle-a.mjs'), { code: 'ERR_MODULE_NOT_FOUND' });
await assert.rejects(load('cycle-b.mjs'));
