const assert = require('node:assert');
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { fixed, scratch } = require('./support.cjs');

if (process.send) {
  const file = process.argv[2];
  if (fixed) fs.appendFileSync(file, '+');
  else fs.writeFileSync(file, `${fs.readFileSync(file, 'utf8')}+`);
} else {
  const at = scratch({ count: '' });
  const children = [1, 2].map(() => fork(__filename, [at('count'), ...process.argv.slice(2)]));
  Promise.all(children.map((child) => once(child, 'exit'))).then(() => {
    assert.equal(fs.readFileSync(at('count'), 'utf8'), '++');
  });
}
