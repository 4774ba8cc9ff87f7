// Random programs with processes and watchers. Each order that real Node takes must be among those explored.
// SCENARIOS multiplies how many are tried.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { explore, folderWith } from './rondo.mjs';

const SEEDS = 3 * Number(process.env.SCENARIOS ?? 1);
const REAL_RUNS = 3;

function picker(seed) {
  let state = seed * 7919;
  return (...options) => {
    state = (state * 48271) % 2147483647;
    return options[(state >> 8) % options.length];
  };
}

const LOG = `const seen = [], log = (...words) => seen.push(words.join(' '));
process.on('exit', () => console.log(seen.join('\\n')));`;

const programs = {
  pipes: (pick) => {
    const write = (text) => pick(`process.stdout.write('${text}');`, `fs.writeSync(1, '${text}');`);
    const first = pick(write('a'), `${write('a')} ${write('b')}`, 'process.stdin.pipe(process.stdout);');
    const last = pick('', 'process.exitCode = 3;', `setImmediate(() => { ${write('c')} });`, 'process.exit(2);');
    return `const child = require('child_process').spawn(process.execPath, ['-e', "${first} ${last}"],
      { stdio: ['pipe', 'pipe', 'ignore'] });
    child.stdin.on('error', () => {}).end('in');
    child.stdout.on('data', (data) => { log(data); ${pick('', "setImmediate(log, 'immediate');")} });
    child.stdout.on('end', () => log('end'));
    for (const name of ['exit', 'close']) child.on(name, (...args) => log(name, ...args));`;
  },

  messages: (pick) => `if (process.send) {
      process.once('message', (text) => { process.send(text); ${pick('', 'process.send(2);', 'process.disconnect();')} });
    } else {
      const child = require('child_process').fork(__filename, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
      child.send(1);
      child.once('message', () => { ${pick('', 'child.kill();', "setImmediate(log, 'immediate');")} });
      for (const name of ['message', 'disconnect', 'exit', 'close']) child.on(name, (...args) => log(name, ...args));
    }`,

  signals: (pick) => {
    const send = () => `child.kill('${pick('SIGHUP', 'SIGUSR2', 'SIGUSR2', 'SIGKILL')}');`;
    const script = `const timer = setInterval(() => {}, 1e6); let heard = '';
      process.on('SIGUSR2', () => { heard += 'u'; ${pick('clearInterval(timer);', 'process.exit(5);')} });
      ${pick('', "process.on('SIGHUP', () => { heard += 'h'; clearInterval(timer); });")}
      process.on('exit', () => fs.writeSync(1, heard)); fs.writeSync(1, 'up');`;
    return `const child = require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(script)}],
      { stdio: ['ignore', 'pipe', 'inherit'] });
    child.stdout.once('data', () => { ${send()} ${pick('', send())} }).on('data', log);
    child.on('close', log);`;
  },

  watchers: (pick) => {
    const name = () => `'${pick('a', 'a', 'b', 'c')}'`;
    const call = () =>
      pick(
        ['writeFile', `${name()}, 'x'`],
        ['appendFile', `${name()}, 'x'`],
        ['rename', `${name()}, ${name()}`],
        ['unlink', name()],
        ['chmod', `${name()}, 0o700`],
        ['link', `${name()}, 'd'`],
        ['mkdir', name()],
        ['rmdir', name()],
        ['truncate', name()],
      );
    const now = ([method, args]) => `try { fs.${method}Sync(${args}); } catch (error) { log(error.code); }`;
    const later = ([method, args]) => `fs.${method}(${args}, (error) => { log('done', error?.code); end(); });`;
    return `const fs = require('fs');
    process.chdir(fs.mkdtempSync(__dirname + '/work-'));
    fs.writeFileSync('a', 'old'); fs.mkdirSync('b');
    const watcher = fs.watch(${pick("'.'", "'.'", "'a'", "'b'")}, log);
    const end = () => setImmediate(() => setImmediate(() => watcher.close()));
    ${[call(), call(), call()].map(now).join('\n')}
    ${later(call())}`;
  },
};

for (const [kind, write] of Object.entries(programs)) {
  test(`${kind}: each of real Node's orders is explored`, () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const source = `${LOG}\n${write(picker(seed))}`;
      const file = path.join(folderWith({ 'main.js': source }), 'main.js');
      const report = explore(['--keep-going', '--jobs', '1', file]);
      assert.ok(report.complete && !report.failed, source);
      const explored = report.outcomes.map(({ stdout }) => stdout);
      for (let run = 0; run < REAL_RUNS; run++) {
        const real = execFileSync(process.execPath, [file], { encoding: 'utf8', timeout: 60_000 });
        assert.ok(
          explored.includes(real),
          `seed ${seed}:\n${source}\nNode printed\n${real}\nExplored: ${JSON.stringify(explored)}`,
        );
      }
    }
  });
}
