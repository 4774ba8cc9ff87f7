// However a run ends, the search never passes a program with a failure in it. SEED and PROGRAMS choose the programs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith, rondo } from './rondo.mjs';

const FIRST_SEED = Number(process.env.SEED ?? 1);
const PROGRAMS = Number(process.env.PROGRAMS ?? (process.env.SANITIZE ? 1 : 3));

const ON_NODE = {
  steps: [
    (next) => `fs.stat('.', () => { ${next} });`,
    (next) => `fs.promises.readFile(__filename).then(() => { ${next} });`,
    (next) => `setImmediate(() => { ${next} });`,
    (next) => `setTimeout(() => { ${next} }, 2);`,
  ],
  rival: (body) => `fs.access('/', () => { ${body} });`,
  failures: {
    throw: `throw new Error('planted');`,
    rejection: `Promise.reject(new Error('planted'));`,
    exitCode: 'process.exitCode = 1;',
    test: `require('node:test').test('planted', () => { throw new Error('planted'); });`,
  },
  endings: {
    'runs dry': '',
    exits: 'setTimeout(() => process.exit(), 3000);',
    'goes idle': `require('net').createServer().listen(0);`,
    'reaches the limit': `require('net').createServer().listen(0); setInterval(() => {}, 2000);`,
    'is stuck': 'setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0), 3000);',
  },
};

const IN_A_PAGE = {
  steps: [(next) => `fetch('main.js').then(() => { ${next} });`, (next) => `setTimeout(() => { ${next} }, 2);`],
  rival: (body) => `fetch('main.js').then(() => { ${body} });`,
  failures: { throw: ON_NODE.failures.throw, rejection: ON_NODE.failures.rejection },
  endings: { 'runs dry': '', 'reaches the limit': 'setInterval(() => {}, 2000);' },
};

/** A random chain of steps and a rival. The failure comes if a random one of the two ends first. */
function randomProgram({ steps, rival }, below, failure) {
  const guilty = below(2);
  const end = (side) => `if (++ended === 1 && ${side === guilty}) { ${failure} }`;
  let chain = rival(end(0));
  for (let count = below(3); count > 0; count--) chain = steps[below(steps.length)](chain);
  const parts = [chain, rival(end(1))];
  return `const fs = globalThis.process && require('fs'); let ended = 0;\n${(below(2) ? parts : parts.reverse()).join('\n')}\n`;
}

let number = 0;
for (const [host, kit] of Object.entries({ node: ON_NODE, browser: IN_A_PAGE })) {
  for (const [how, ending] of Object.entries(kit.endings)) {
    for (const [what, failure] of Object.entries(kit.failures)) {
      const salt = ++number;
      test(`${host}: ${what}, in a program that ${how}`, () => {
        for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
          const program = (planted) => {
            let state = Math.imul(seed * 100 + salt, 0x9e3779b1) >>> 1 || 1;
            return randomProgram(kit, (count) => (state = (state * 48271) % 2147483647) % count, planted) + ending;
          };
          const source = program(failure);
          const cwd = folderWith({ 'main.js': source, 'healthy.js': program('') });
          const search = (file, ...args) =>
            rondo(['explore', '--json', '--host', host, '--max-callbacks', '200', ...args, file], { cwd });
          const found = search('main.js', '--runs', '300', ...(how === 'is stuck' ? ['--keep-going'] : []));
          assert.equal(found.status, 1, source + found.stderr);
          const planted = JSON.parse(found.stdout).outcomes.find(({ failed, error }) => failed && !/stuck/.test(error));
          assert.ok(planted, source);
          assert.equal(rondo(['run', '--replay', planted.replay, 'main.js'], { cwd }).status, 1, source);
          if (how !== 'is stuck') assert.equal(search('healthy.js', '--runs', '30').status, 0, source);
        }
      });
    }
  }
}
