// What a released rondo has written must open in this one. The samples never change: a new format adds its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { rondo } from './rondo.mjs';

const cwd = path.join(import.meta.dirname, 'fixtures/stored');

for (const file of fs.globSync('report-*.json', { cwd })) {
  const report = JSON.parse(fs.readFileSync(path.join(cwd, file), 'utf8'));

  test(`${file} opens whole`, () => {
    const { outcomes } = JSON.parse(rondo(['merge', '--json', file], { cwd }).stdout);
    // A failure that had no kind gains one.
    const expected = report.outcomes.map((each, at) => (each.failed ? { kind: outcomes[at].kind, ...each } : each));
    assert.deepEqual(outcomes, expected);
    assert.ok(outcomes.every(({ failed, kind }) => failed === (kind !== undefined)));
  });

  test(`the tokens of ${file} replay`, () => {
    assert.ok(report.outcomes.length > 1);
    // They are quoted for a shell, and none has a space.
    const words = report.arguments.replaceAll("'", '').trim().split(' ');
    for (const { replay, stdout, exit } of report.outcomes) {
      const run = rondo(['run', '--replay', replay, ...words], { cwd });
      assert.deepEqual([run.stdout, run.status], [stdout, exit], replay);
    }
  });
}
