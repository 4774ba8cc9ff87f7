// TypeScript files, and source maps.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { explore, folderWith, rondo } from './rondo.mjs';
import { trace } from './trace-model.mjs';

const PROJECT = {
  'tsconfig.json': '{ // JSX\n"extends": "./base", "compilerOptions": { "jsxFactory": "h", }, }',
  'base.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  'src/colors/index.ts':
    'export interface Box { v: 1 }\nexport enum Color { Red, Green }\nexport namespace T { export type A = 1 }',
  'src/view.tsx': 'const h = (...parts: unknown[]) => parts.join(); export default () => <b>hi</b>;',
  'src/old.cts': 'import { Color } from "./colors"; export const kind: string = typeof require + Color.Red;',
  'src/main.ts': `import { Box, Color } from '@/colors';
    import view from './view.js';
    import { kind } from './old.cjs';
    console.log(Color[1], view(), kind, typeof require);`,
  'src/race.ts': `import fs from 'node:fs';
    interface Unused {
      field: string;
    }
    let isRead: boolean = false;
    fs.stat('.', (): void => { isRead = true; });
    function check(label: string): void {
      console.log(label);
      if (!isRead) throw new Error('too early');
    }
    setTimeout(() => check('checking'), 50);`,
};

function built(sourcemap) {
  const cwd = folderWith(PROJECT);
  const options = { entryPoints: ['src/race.ts'], outfile: 'dist/race.js', platform: 'node' };
  buildSync({ ...options, absWorkingDir: cwd, bundle: true, minifyWhitespace: true, sourcemap });
  return cwd;
}

test('a project runs with its paths, its JSX and both kinds of module', () => {
  const cwd = folderWith(PROJECT);
  assert.equal(rondo(['src/main.ts'], { cwd }).stdout, 'Green b,,hi function0 undefined\n');
  assert.equal(rondo(['--import', 'tsx', 'src/main.ts'], { cwd }).stdout, 'Green b,,hi function0 function\n');
});

test('a module that each order loads anew is the one that this order wrote', () => {
  const main = `import fs from 'node:fs';
    const first = await Promise.race([1, 2].map((n) => fs.promises.stat('.').then(() => n)));
    fs.writeFileSync('late.mts', 'export default ' + first + ' as number');
    console.log(first, (await import('./late.mts')).default);`;
  const { outcomes } = explore(['--jobs', '1', 'main.mjs'], { cwd: folderWith({ 'main.mjs': main }) });
  assert.deepEqual(outcomes.map(({ stdout }) => stdout).sort(), ['1 1\n', '2 2\n']);
});

test('what the transpiler would drop or leave in is refused', () => {
  for (const [source, what] of [
    ['namespace A {\n  export const b = 1;\n}', '1: rondo does not compile a namespace'],
    ['class A {\n  @logged b() {}\n}', '2: rondo does not compile decorators'],
    ['class A { b(@given c) {} }', '1: rondo does not compile decorators'],
  ]) {
    const { status, stderr } = rondo(['a.ts'], { cwd: folderWith({ 'a.ts': source }) });
    assert.equal(status, 2);
    assert.ok(stderr.includes(`a.ts:${what}`), stderr);
  }
  const { status, stderr } = rondo(['a.ts'], { cwd: folderWith({ 'a.ts': '\nlet a: = 1;' }) });
  assert.equal(status, 1);
  assert.match(stderr, /a\.ts:2\nlet a: = 1;\n.*SyntaxError/s);
});

for (const [kind, sourcemap, entry] of [
  ['a TypeScript file', false, 'src/race.ts'],
  ['a bundle with a map beside it', true, 'dist/race.js'],
  ['a bundle with a map inside it', 'inline', 'dist/race.js'],
]) {
  test(`reports and traces of ${kind} show the source`, () => {
    const cwd = built(sourcemap);
    const { stdout } = rondo(['explore', entry], { cwd });
    assert.match(stdout, /race\.ts:9\n +if \(!isRead\) throw/);
    assert.match(stdout, /at check \(\S+src\/race\.ts:9:\d+\)/);
    assert.match(stdout, /\(src\/race\.ts:6\) waited until .*\(src\/race\.ts:11\)/);
    const { line, variables } = trace([path.join(cwd, entry)]).printing('checking');
    assert.deepEqual([line, variables.label], [8, '"checking"']);
  });
}

test('a map that is missing or malformed changes nothing, and prepareStackTrace gets generated places', () => {
  const body = 'console.log(new Error().stack.split("\\n")[1]);\n//# sourceMappingURL=';
  const map = JSON.stringify({ version: 3, sources: ['source.js'], names: [], mappings: 'AAIA' });
  const cwd = folderWith({
    'missing.js': `${body}missing.js.map`,
    'malformed.js': `${body}malformed.js.map`,
    'malformed.js.map': '{',
    'mapped.js': `${body}good.map`,
    'prepared.js': `Error.prepareStackTrace = (_, [site]) => '\\n' + site;${body}good.map`,
    'good.map': map,
  });
  for (const name of ['missing', 'malformed', 'prepared']) {
    assert.match(rondo([`${name}.js`], { cwd }).stdout, new RegExp(`/${name}\\.js:1:`));
  }
  assert.match(rondo(['mapped.js'], { cwd }).stdout, /\/source\.js:5:1\n/);
});
