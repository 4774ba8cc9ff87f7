// Each race here has a mended form, which runs if its argument is `fixed`. A first line of `// explore: …` gives options.
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

exports.fixed = process.argv.includes('fixed');

exports.scratch = (files = {}) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'race-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return (name = '') => path.join(folder, name);
};

exports.listen = async (server) => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
};
