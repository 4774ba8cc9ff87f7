// Checks the examples and the links of the README and of every page of the docs.
//
// In a `console` block, each line that starts with `$ ` is a command, which sh runs from the repository's root
// or from where a lone `cd` has led. The
// lines below it are all that it prints, where `…` stands for any text, or alone on a line for any lines.
// A block whose fence names a file, as in "js examples/x.js", is that file.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { folderWith, RONDO, ROOT } from './rondo.mjs';

const BLOCK = /^```(\w*)(?: (\S+))?\n(.*?)^```$/gms;
const COMMAND = /^\$ ((?:.*\\\n)*.*)\n/m;
const LINK = /\]\(([^)#:\s]+)(?:#[^)]*)?\)/g;

const trimEnds = (text) => text.replace(/ +$/gm, '');

function patternOf(expected) {
  const escaped = trimEnds(expected).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/^…\n/gm, '(?:.*\n)*').replaceAll('…', '.*')}$`);
}

function checkSession(session) {
  const PATH = path.dirname(RONDO) + path.delimiter + process.env.PATH;
  const env = { ...process.env, PATH, TMPDIR: folderWith(), NO_COLOR: '1' };
  const [before, ...parts] = session.split(COMMAND);
  assert.equal(before, '', 'a console block starts with a command');
  let cwd = ROOT;
  for (let index = 0; index < parts.length; index += 2) {
    const [command, expected] = parts.slice(index);
    if (/^cd \S+$/.test(command)) {
      cwd = path.resolve(cwd, command.slice('cd '.length).replace('$TMPDIR', env.TMPDIR));
      continue;
    }
    const options = { cwd, env, encoding: 'utf8', input: '', timeout: 120_000 };
    const { stdout, error } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], options);
    assert.ifError(error);
    const printed = trimEnds(stdout).replace(/(?<=[^\n])$/, '\n');
    if (!patternOf(expected).test(printed)) assert.equal(printed, expected, `$ ${command}\n${printed}`);
  }
}

for (const name of fs.globSync(['*.md', 'docs/**/*.md', 'examples/**/*.md'], { cwd: ROOT }).sort()) {
  const text = fs.readFileSync(path.join(ROOT, name), 'utf8');
  for (const { 1: language, 2: file, 3: body, index } of text.matchAll(BLOCK)) {
    const place = `${name}:${text.slice(0, index).split('\n').length}`;
    if (language === 'console') test(`${place} prints what it shows`, () => checkSession(body));
    else if (file)
      test(`${place} is ${file}`, () => assert.equal(body, fs.readFileSync(path.join(ROOT, file), 'utf8')));
  }
  test(`${name} links only to files that exist`, () => {
    const prose = text.replace(BLOCK, '').replace(/`[^`\n]*`/g, '');
    const targets = [...prose.matchAll(LINK)].map(([, target]) => target);
    assert.deepEqual(
      targets.filter((target) => !fs.existsSync(path.join(ROOT, path.dirname(name), target))),
      [],
    );
  });
}
