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

const LAYERS = [
  ['base'],
  ['engine'],
  ['world'],
  ['schedule'],
  ['loop'],
  ['hosts'],
  ['api', 'world/real', 'world/simulated'],
  ['runtime'],
  ['explore', 'trace'],
  ['cli'],
];
const folderOf = (file) => file.match(/^(world\/(real|simulated)|\w+)/)[0];
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(folderOf(file)));

test('includes point one way', () => {
  assert.ok(sources.length > 100);
  const wrong = [];
  for (const [file, text] of sources) {
    const from = file.slice('src/'.length);
    for (const [, to] of text.matchAll(/^#include "(\w+\/.*)"/gm)) {
      if (folderOf(to) !== folderOf(from) && layerOf(to) >= layerOf(from)) wrong.push(`${from} includes ${to}`);
    }
  }
  assert.deepEqual(wrong, []);
});

test('only the real world sees libuv', () => {
  assert.deepEqual(
    matching(sources, /<uv\.h>/).filter((file) => !file.startsWith('src/world/real/')),
    [],
  );
});

test('no API asks for the name of its host, or which world it is in', () => {
  const apis = [...read('src/api/**/*.[ch]'), ...read('lib/**/*.ts')];
  assert.deepEqual(matching(apis, /host->name|['"]node10['"]|world->schedule/), []);
});
