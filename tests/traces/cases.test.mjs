// Holds the trace of every case, on each of its hosts, to the invariants.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../cli/rondo.mjs';
import { checkCase } from '../cli/trace-invariants.mjs';

const specs = fs.globSync('{tests/{cases,apps,packages},examples/lessons}/**/*.expect.json', {
  cwd: ROOT,
  exclude: ['**/node_modules'],
});
let trees = 0;

for (const spec of specs.sort()) {
  test(spec, () => {
    const result = checkCase(path.join(ROOT, spec));
    trees += result.trees;
    assert.deepEqual(result.faults.slice(0, 3), []);
  });
}

test('the pages have printed trees to compare with', () => assert.ok(trees > 500, `${trees}`));
