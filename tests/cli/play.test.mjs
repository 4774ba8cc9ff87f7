// What `rondo play` serves and exports. tests/browsers has what its pages do.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { startPlay } from './play-server.mjs';
import { folderWith, ROOT, rondo } from './rondo.mjs';
import { storedTrace, viewer } from './trace-model.mjs';

const printedBy = (stored) =>
  viewer
    .buildRun(stored)
    .outputs.filter(({ isError }) => !isError)
    .map((output) => output.text)
    .join('');

describe('rondo play FILE', () => {
  const source = "\ufeff#!/usr/bin/env node\r\nconsole.log('</script><!--');\r\n";
  const cwd = folderWith({ 'ça va/main.js': source, 'ça va/other.js': 'module.exports = 7;' });
  let play;
  before(async () => {
    play = await startPlay(['ça va/main.js', 'an argument'], cwd);
  });
  after(() => play.stop());

  async function ask(url, { body, ...options } = {}) {
    const [response] = await once(http.request(new URL(url, play.address), options).end(body), 'response');
    return { status: response.statusCode, body: await text(response) };
  }
  const post = (fields, headers) =>
    ask('run', { method: 'POST', headers, body: JSON.stringify({ name: '', host: 'node', view: 'trace', ...fields }) });
  const run = async (source, fields) => JSON.parse((await post({ source, ...fields })).body);

  test('answers only with the secret, its own host and its own origin', async () => {
    const { href, port, origin, pathname } = play.address;
    assert.match(href, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    assert.equal((await ask('')).status, 200);
    assert.equal((await post({ source: '' }, { origin })).status, 200);
    for (const url of ['/', '/run', `${pathname.slice(0, -2)}/`, `/${'0'.repeat(32)}/`]) {
      assert.deepEqual(await ask(url), { status: 403, body: 'Use the address that rondo play printed.' });
    }
    const foreign = [
      { host: `localhost:${port}` },
      { host: 'a.test' },
      { origin: 'http://a.test' },
      { origin: 'null' },
    ];
    for (const headers of foreign) {
      assert.equal((await ask('', { headers })).status, 403);
      assert.equal((await post({ source: '' }, headers)).status, 403);
    }
    assert.equal((await ask('main.js')).status, 404);
  });

  test("gives the file's text as data", async () => {
    const page = path.join(folderWith({ 'page.html': (await ask('')).body }), 'page.html');
    assert.equal(storedTrace(page).programs[0].source, source);
  });

  test('runs an edit in the place of the file, in a simulation, and changes nothing', async () => {
    const { runs } = await run(`
      const fs = require('fs');
      fs.writeFileSync('made', '');
      console.log(require('./other'), process.argv[2], fs.readFileSync(__filename, 'utf8').includes('edited'));`);
    assert.equal(runs[0].world, 'simulated');
    assert.equal(printedBy(runs[0]), '7 an argument true\n');
    assert.equal((await run("require('child_process').execFileSync('touch', ['made'])")).runs[0].end, 'refused');
    assert.deepEqual(fs.readdirSync(cwd), ['ça va']);
    assert.equal(fs.readFileSync(path.join(cwd, 'ça va/main.js'), 'utf8'), source);
  });

  test('maps and compares the edit, and ends a program that does not', async () => {
    const race = "setTimeout(console.log, 0, 'timer'); setImmediate(console.log, 'immediate');";
    assert.deepEqual((await run(race, { view: 'map' })).runs.map(printedBy), [
      'timer\nimmediate\n',
      'immediate\ntimer\n',
    ]);
    assert.equal((await run(race, { view: 'compare' })).comparison[2].difference.lacking, 'browser');
    assert.equal((await run('setInterval(Object, 1)')).runs[0].end, 'limit');
  });

  test('refuses a request that makes no sense, and goes on', async () => {
    for (const fields of [
      { host: '--real' },
      { view: 'run' },
      { name: '../x' },
      { source: 1 },
      { source: 'x'.repeat(2 ** 20 + 1) },
    ]) {
      assert.equal((await post({ source: '', ...fields })).status, 400);
    }
    assert.equal((await ask('run', { method: 'POST', body: '{' })).status, 400);
    assert.equal((await ask('run', { method: 'POST', headers: { 'content-length': 2 ** 30 } })).status, 413);
    assert.equal(printedBy((await run('')).runs[0]), '');
  });

  test('says so if its port is taken, and leaves nothing behind at Ctrl-C', async () => {
    const { status, stderr } = rondo(['play', '--port', play.address.port]);
    assert.equal(status, 2);
    assert.match(stderr, /cannot listen: .*EADDRINUSE/);
    assert.equal(await play.stop(), 0);
    assert.deepEqual(fs.readdirSync(play.temporary), []);
  });
});

test('the limits that play is given hold for its runs', async (t) => {
  const play = await startPlay(['--max-callbacks', '7', '--max-steps', '3']);
  t.after(play.stop);
  const body = JSON.stringify({ name: 'scratch', host: 'node', view: 'trace', source: 'setInterval(Object, 1)' });
  const [run] = (await (await fetch(`${play.address}run`, { method: 'POST', body })).json()).runs;
  assert.equal(run.maxSteps, 3);
  assert.match(viewer.buildRun(run).outputs[0].text, /after 7 callbacks/);
});

test('play says what is wrong with its command line', () => {
  const cwd = folderWith({ 'long.js': ' '.repeat(2 ** 20 + 1) });
  for (const [args, message] of [
    [['missing.js'], /cannot read missing.js/],
    [['.'], /not a file/],
    [['long.js'], /over 1 MiB/],
    [['--allow-run', 'git', 'long.js'], /not of 'rondo play'/],
    [['--host', 'node10'], /Name a file/],
    [['--export', 'site', 'long.js'], /neither a file/],
    [['--export', 'long.js/site'], /ENOTDIR/],
  ]) {
    const { status, stderr } = rondo(['play', ...args], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('each exported lesson prints what its real host printed', () => {
  const site = path.join(folderWith(), 'a class');
  assert.equal(rondo(['play', '--export', site]).status, 0);
  const { programs } = storedTrace(path.join(site, 'index.html'));
  assert.equal(programs.length, 12);
  for (const { name, host } of programs) {
    const recorded = JSON.parse(fs.readFileSync(path.join(ROOT, `examples/lessons/${name}.expect.json`)))[host]
      .outcomes;
    const { results } = storedTrace(path.join(site, `${name}.html`));
    const printed = printedBy(results[`trace ${host}`].runs[0]);
    assert.ok(
      recorded.some(({ stdout }) => stdout === printed),
      `${name} prints ${printed}`,
    );
  }
});
