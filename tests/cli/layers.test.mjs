// The rules of docs/architecture.md that can be read off the source.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT } from './rondo.mjs';

const read = (pattern) =>
  fs.globSync(pattern, { cwd: ROOT }).map((file) => [file, fs.readFileSync(path.join(ROOT, file), 'utf8')]);
const sources = read('src/**/*.[ch]');
const matching = (files, pattern) => files.filter(([, text]) => pattern.test(text)).map(([file]) => file);

/** Each file that has includes, and what it includes, as paths under src/. */
const includes = sources.flatMap(([file, text]) =>
  [...text.matchAll(/^#include "(\w+\/.*)"/gm)].map(([, to]) => [file.slice('src/'.length), to]),
);

const modules = read('lib/**/*.ts')
  .filter(([file]) => !file.endsWith('.d.ts'))
  .map(([file, text]) => [file.slice('lib/'.length), text.replace(/^\s*(\/\/|\/?\*).*/gm, '')]);
const idOf = (file) => file.replace(/(\/index)?\.ts$/, '');
const fileOf = new Map(modules.map(([file]) => [idOf(file), file]));

/** The files whose values a module takes, early or late. A computed id stands for all that begin as it does. */
function importsOf(file, text) {
  const early = text.matchAll(/^(?:import|export) (?!type )(?:[^;'=]*from )?('[^']*')/gm);
  const late = text.matchAll(/(?<![\w.`]|function )require(?:<.*?>)?\((?!\w+: |\))\s*([^)]*)/gs);
  return [...early, ...late].flatMap(([, argument]) => {
    const [, quote, start] = argument.match(/^(['`])([^'`$]+)/) ?? assert.fail(`${file} hides the id in ${argument}`);
    if (quote === '`') return [...fileOf].filter(([id]) => id.startsWith(start)).map(([, found]) => found);
    return fileOf.get(start[0] === '.' ? path.join(file, '..', start) : start.replace(/^node:/, 'node/')) ?? [];
  });
}
const imports = modules.flatMap(([file, text]) => importsOf(file, text).map((to) => [file, to]));

/** The edges that do not go down. `layers` starts at the bottom, and a folder may not use its neighbours there. */
function upward(edges, layers) {
  const folders = layers.flat().sort((a, b) => b.length - a.length);
  const folderOf = (file) => folders.find((name) => file.startsWith(`${name}/`)) ?? assert.fail(`${file} has no layer`);
  const layerOf = (file) => layers.findIndex((layer) => layer.includes(folderOf(file)));
  return edges.filter(([from, to]) => folderOf(to) !== folderOf(from) && layerOf(to) >= layerOf(from)).map(String);
}

/**
 * The cycles among the entries of any one folder that pass through a subfolder, each as the edges that make it.
 * The files of one folder may use each other in any way.
 */
function cycles(edges) {
  const next = new Map();
  for (const edge of edges) {
    const [from, to] = edge.map((file) => file.replace(/\.\w+$/, '').split(/(?<=\/)/));
    const depth = from.findIndex((part, at) => part !== to[at]) + 1;
    const [a, b] = [from, to].map((parts) => parts.slice(0, depth).join(''));
    if (depth > 0) next.set(a, (next.get(a) ?? new Map()).set(b, edge.join(' uses ')));
  }
  const wayBack = (start) => {
    const ways = new Map([[start, []]]);
    for (const [here, way] of ways) {
      for (const [there, edge] of next.get(here) ?? []) {
        if (there === start) return [[...way, edge]];
        if (!ways.has(there)) ways.set(there, [...way, edge]);
      }
    }
    return [];
  };
  return [...next.keys()].filter((entry) => entry.endsWith('/')).flatMap(wayBack);
}

const C_LAYERS = [
  ['base'],
  ['engine'],
  ['world'],
  ['schedule'],
  ['loop'],
  ['hosts'],
  ['api', 'world/real', 'world/simulated'],
  ['runtime'],
  ['explore', 'trace'],
  ['suite'],
  ['cli'],
];
const LIBRARY_LAYERS = [
  ['base'],
  ['loader'],
  ['web', 'trace'],
  ['node', 'page'],
  ['runners', 'repro'],
  ['suite'],
  ['play'],
];

test('the checks see what they are for', () => {
  assert.ok(includes.length > 500 && imports.length > 500);
  const late = "const a = require<typeof import('../node/os')>('../node/os');";
  const early = "import { a } from '../node/fs';\nimport type { B } from '../node/vm';";
  assert.deepEqual(importsOf('web/a.ts', `${late}\n${early}`), ['node/fs/index.ts', 'node/os.ts']);
  assert.deepEqual(upward([['web/a.ts', 'node/os.ts']], LIBRARY_LAYERS), ['web/a.ts,node/os.ts']);
  const ring = ['a/b/x a/c', 'a/c a/d/y', 'a/d/z a/b/w'].map((edge) => edge.split(' '));
  assert.equal(cycles(ring).length, 2);
  assert.equal(cycles(ring.slice(1)).length, 0);
});

test('includes point one way', () => {
  assert.deepEqual(upward(includes, C_LAYERS), []);
  // The two worlds are a layer of their own, above the interface beside them.
  assert.deepEqual(cycles(includes.map((edge) => edge.map((file) => file.replace(/^world\/(?=\w+\/)/, '')))), []);
});

test("the library's imports point one way: see CONTRIBUTING.md", () => {
  assert.deepEqual(upward(imports, LIBRARY_LAYERS), []);
  assert.deepEqual(cycles(imports), []);
});

test('no folder is a heap of 30 files', () => {
  const byFolder = Map.groupBy(fs.globSync('{src,lib}/**/*.*', { cwd: ROOT }), path.dirname);
  assert.deepEqual(
    [...byFolder].filter(([, files]) => files.length >= 30).map(([folder]) => folder),
    [],
  );
});

test("only the engine layer sees the engine's insides", () => {
  assert.deepEqual(
    matching(sources, /insides\.h|engine\/instruction\.h/).filter((file) => !file.startsWith('src/engine/')),
    [],
  );
});

test('only the real world sees libuv', () => {
  assert.deepEqual(
    matching(sources, /<uv\.h>/).filter((file) => !file.startsWith('src/world/real/')),
    [],
  );
});

test('no API asks for the name of its host, or which world it is in', () => {
  const apis = [...read('src/api/**/*.[ch]'), ...read('lib/!(play)/**/*.ts')];
  assert.deepEqual(matching(apis, /host->name|['"]node10['"]|world->schedule/), []);
});

test('the fast path goes through each hook that the interpreter would', () => {
  const [[, list]] = read('src/engine/hooks.txt');
  const hooks = [...list.matchAll(/^hook (\w+)\S*(?: from (.*))?/gm)];
  const names = hooks
    .filter(([, , callers]) => !callers || /\bJS_CallInternal\b/.test(callers))
    .map(([, name]) => name);
  assert.ok(names.includes('JS_SetPropertyInternal'));
  for (const name of names) {
    const others = read('src/engine/fast/*').filter(
      ([, text]) => !new RegExp(`^\\w.*\\bhook_${name}\\(`, 'm').test(text),
    );
    assert.deepEqual(matching(others, new RegExp(`\\b(real_)?${name}\\(`)), [], `they must call hook_${name}`);
  }
});
