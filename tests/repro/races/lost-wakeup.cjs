const { EventEmitter, once } = require('node:events');
const fs = require('node:fs/promises');
const { fixed } = require('./support.cjs');

const bell = new EventEmitter();
async function main() {
  setTimeout(() => bell.emit('ring'), 50);
  const early = fixed && once(bell, 'ring');
  await fs.stat('.');
  await (early || once(bell, 'ring'));
  console.log('woken');
}
main();
