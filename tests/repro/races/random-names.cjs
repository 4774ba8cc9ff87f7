const assert = require('node:assert');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs/promises');
const { fixed, scratch } = require('./support.cjs');

const at = scratch();
async function save(text) {
  const draft = at(`${randomUUID()}.${process.pid}.tmp`);
  await fs.writeFile(draft, text);
  await fs.rename(draft, at('value'));
}
(async () => {
  const first = save('old');
  await (fixed ? first : new Promise((resolve) => setTimeout(resolve, 50)));
  await Promise.all([first, save('new')]);
  assert.equal(await fs.readFile(at('value'), 'utf8'), 'new');
})();
