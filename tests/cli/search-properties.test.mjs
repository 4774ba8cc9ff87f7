// What must hold of the search for any program. The programs are random, and seeded: SEED and PROGRAMS choose them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith, rondo } from './rondo.mjs';

const FIRST_SEED = Number(process.env.SEED ?? 1);
const PROGRAMS = Number(process.env.PROGRAMS ?? (process.env.SANITIZE ? 3 : 24));
const MOST_RUNS = process.env.SANITIZE ? '300' : '6000';

function randomProgram(seed, host) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 1 || 1;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  let left = 3 + below(2);
  let labels = 0;
  const later = (result = '') => `(error, text) => { console.log(${++labels}${result}); ${statements(below(3))} }`;
  const everywhere = [() => `setTimeout(${later()}, ${below(4)});`, () => `Promise.resolve().then(${later()});`];
  const onNode = [
    () => `setImmediate(${later()});`,
    () => `fs.stat(file, ${later()});`,
    () => `fs.readFile(file, 'utf8', ${later(', text')});`,
    () => `fs.writeFile(file, '${'x'.repeat(1 + below(3))}', ${later()});`,
    () => `fs.appendFileSync(file, 's');`,
  ];
  const inBrowser = [() => `requestAnimationFrame(${later()});`, () => `fetch('data').then(${later()});`];
  const makers = [everywhere[0], ...everywhere, ...(host === 'browser' ? inBrowser : onNode)];
  function statements(count) {
    let text = '';
    while (count-- > 0 && left-- > 0) text += `${makers[below(makers.length)]()}\n`;
    return text;
  }
  const opening = host === 'browser' ? '' : `const fs = require('fs'), file = 'data'; fs.writeFileSync(file, 'old');\n`;
  return opening + statements(2) + statements(left);
}

const outputs = (report) => report.outcomes.map((outcome) => outcome.stdout).sort();

for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
  const host = ['node', 'node10', 'browser'][seed % 3];
  const source = randomProgram(seed, host);

  test(`program ${seed} on ${host}`, () => {
    const cwd = folderWith({ 'main.js': source, data: 'old' });
    const search = (...args) => explore([...args, '--runs', MOST_RUNS, '--host', host, 'main.js'], { cwd });
    const whole = search();

    const step = Math.ceil(whole.outcomes.length / 8);
    for (const { replay, stdout } of whole.outcomes.filter((_, index) => index % step === 0)) {
      assert.deepEqual(
        rondo(['run', '--replay', replay, 'main.js'], { cwd }),
        { status: 0, signal: null, stdout, stderr: '' },
        source,
      );
    }

    assert.deepEqual(search('--no-saved-points').outcomes, whole.outcomes, source);

    const unpruned = search('--no-pruning');
    const [found, all] = [outputs(whole), outputs(unpruned)];
    if (whole.complete)
      assert.deepEqual(
        all.filter((output) => !found.includes(output)),
        [],
        `pruning lost an order of\n${source}`,
      );
    if (unpruned.complete)
      assert.deepEqual(
        found.filter((output) => !all.includes(output)),
        [],
        `pruning added an order to\n${source}`,
      );
    if (!whole.complete) return;

    const shards = [1, 2, 3].map((number) => {
      fs.writeFileSync(path.join(cwd, `${number}.json`), JSON.stringify(search('--shard', `${number}/3`)));
      return `${number}.json`;
    });
    const merged = JSON.parse(rondo(['merge', '--json', ...shards], { cwd }).stdout);
    assert.deepEqual([merged.complete, merged.orders, outputs(merged)], [true, whole.orders, found], source);

    // A busy machine can stall a real run for longer than the default jitter, so only the widest search must have it.
    const real = [rondo(['--host', host, 'main.js'], { cwd }).stdout];
    if (host === 'node') real.push(spawnSync(process.execPath, ['main.js'], { cwd, encoding: 'utf8' }).stdout);
    for (const output of real.filter((output) => !found.includes(output))) {
      assert.ok(outputs(search('--jitter', '20ms')).includes(output), `a real run printed\n${output}for\n${source}`);
    }
  });
}
