// Each fault of QuickJS that rondo repairs. When the bare engine passes one of these, its repair can go.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { folderWith, RONDO, ROOT } from './rondo.mjs';

const ENVIRONMENT = path.join(ROOT, 'build/env');

const SHRINKING = `
  const buffer = new ArrayBuffer(4096, { maxByteLength: 4096 });
  const shrink = () => (buffer.resize(8), 1);
  const throws = (action) => { try { action(); return false; } catch { return true; } };`;

/** The body of an async function, which gives true where the language is right. The key names the repair's file. */
const PROBES = {
  'patterns.c: punctuation outside a class, with the v flag': `
    const pattern = new RegExp('^(?<!x)a-b/c==[\\\\w--d]::$', 'v');
    return pattern.test('a-b/c==e::') && !pattern.test('a-b/c==d::') && /-2/iv.source === '-2'`,
  'built_ins.c: asUintN': 'return BigInt.asUintN(64, -1n) > 0n',
  'built_ins.c: a negative number beside a BigInt':
    'return -0.5 > -5n && -100.5 < -5n && -(2n ** 63n) < -3e9 && -(2 ** 63) == -(2n ** 63n) && -1.5 < 0n && !(-Infinity >= -1n)',
  'built_ins.c: a copy of an array survives a collection': `
    const list = new Proxy(Array.from({ length: 2000 }, (_, index) => index), {
      get(target, key) {
        const garbage = { padding: new Array(500).fill(0) };
        garbage.self = garbage;
        return target[key];
      },
    });
    for (let round = 0; round < 30; round++) {
      Array.from({ length: 20 }, () => Array.from({ length: 2000 }, () => ({})));
      list.toReversed();
    }
    return true`,
  'built_ins.c: Atomics on a buffer that shrinks': `${SHRINKING}
    return throws(() => Atomics.store(new Int32Array(buffer), 1000, { valueOf: shrink }))`,
  'built_ins.c: a view of a buffer that shrinks': `${SHRINKING}
    const target = new Proxy(class {}.bind(), { get: () => (shrink(), Uint8Array.prototype) });
    return throws(() => Reflect.construct(Uint8Array, [buffer, 0, 4096], target))`,
  'built_ins.c: sorting a buffer that shrinks': `${SHRINKING}
    const items = new Uint32Array(buffer).fill(9, 0, 2);
    return items.sort((a, b) => shrink() * (a - b)).join() === '0,0'`,
  'built_ins.c: a joined string as an indent': `
    return JSON.stringify([1], null, 'a'.repeat(600) + 'b'.repeat(600)) === '[\\naaaaaaaaaa1\\n]'`,
  'built_ins.c: a receiver that is not extensible':
    'return Reflect.set({}, "a", 2, Object.preventExtensions({ a: 1 }))',
  'awaits.c: a generator is called while it settles': `
    const iterator = (async function* () { await 0; yield 1; })();
    const first = iterator.next();
    const get = () => void (delete Object.prototype.then, iterator.return(), iterator.next());
    Object.defineProperty(Object.prototype, 'then', { get, configurable: true });
    return (await first).value === 1`,
  'awaits.c: a call behind return': `
    const iterator = (async function* () {})();
    iterator.return();
    return (await iterator.next()).done`,
  'awaits.c: return inside yield*': `
    const iterator = (async function* () { yield* [1]; })();
    await iterator.next();
    let isDone = false;
    iterator.return().then(() => (isDone = true));
    for (let turn = 0; turn < 3; turn++) await 0;
    return isDone`,
  'weak.c': 'return new WeakRef({}).deref() !== undefined',
  'last_match.c': 'return /(a)/.test("a") && RegExp.$1 === "a"',
  'wording.c': 'try { null.a } catch (error) { return error.message.startsWith("Cannot read properties") }',
  'stacks.c': 'try { null.a } catch (error) { return error.stack.startsWith("TypeError") }',
  'compile.c: an exported pattern': 'return (await import("./pattern.mjs")).first === 1',
  'compile.c: the text of a native function': 'return !String(Math.max).includes("\\n")',
  'patterns.ts': 'return RegExp.escape("😀") === "😀"',
  'forms.ts: a division after a private name':
    'return new (class { #a = 2; b(c) { [c = this.#a / 2] = []; return c; } })().b() === 1',
  'forms.ts: a member of a literal': 'return 0xff.toString() === "255"',
  'forms.ts: a yield in the head of a loop': 'return (function* () { for (const a of yield true); })().next().value',
  'using.ts': 'using nothing = null; return true',
  'loops.ts': `
    let isClosed = false;
    for await (const _ of (async function* () { try { yield; } finally { await 0; isClosed = true; } })()) break;
    return isClosed`,
};

for (const [name, body] of Object.entries(PROBES)) {
  test(`the engine still needs ${name}`, () => {
    const probe = `(async () => {${body}\n})().then((result) => console.log(result));`;
    const cwd = folderWith({ 'probe.js': probe, 'pattern.mjs': 'export const [first] = [1];' });
    const passes = (program) => spawnSync(program, ['probe.js'], { cwd, encoding: 'utf8' }).stdout === 'true\n';
    const [node, rondo, bare] = [process.execPath, RONDO, path.join(ENVIRONMENT, 'bin/qjs')].map(passes);
    assert.deepEqual({ node, rondo, bare }, { node: true, rondo: true, bare: false });
  });
}

test('the build fails on a hook that would not take effect', () => {
  for (const [line, complaint] of [
    ['hook js_allocate_fast_array', /inlines js_allocate_fast_array/],
    ['hook JS_EnqueueJob from js_math_random', /js_math_random does not call JS_EnqueueJob/],
    ['borrow js_absent', /has no symbol js_absent/],
  ]) {
    const cwd = folderWith({ 'hooks.txt': line });
    const engine = ['lib/quickjs/libquickjs.a', 'include/quickjs/quickjs.h'].map((file) => `${ENVIRONMENT}/${file}`);
    const args = [`${ROOT}/tools/hook-engine.mjs`, 'hooks.txt', ...engine, 'ar', 'objcopy', 'readelf'];
    assert.match(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stderr, complaint);
    assert.ok(!fs.existsSync(path.join(cwd, 'quickjs-insides.h')));
  }
});

test('syntax that the engine lacks is no error of the program', () => {
  const cwd = folderWith({ 'a.js': 'try {\n  eval("for (using a = null; ; ) break;");\n} catch {}' });
  for (const command of ['run', 'explore']) {
    const { status, stderr } = spawnSync(RONDO, [command, 'a.js'], { cwd, encoding: 'utf8' });
    assert.equal(status, 2);
    assert.match(stderr, /^rondo: cannot run the text of an eval: it is valid JavaScript/);
  }
});
