import { readFile, rename, writeFile } from 'node:fs/promises';
import { fixed, scratch } from './support.cjs';

const at = scratch({ 'state.json': '{"count": 1}' });
async function save(text) {
  await writeFile(at(fixed ? 'draft' : 'state.json'), text);
  if (fixed) await rename(at('draft'), at('state.json'));
}
await Promise.all([readFile(at('state.json'), 'utf8').then((text) => JSON.parse(text)), save('{"count": 2}')]);
