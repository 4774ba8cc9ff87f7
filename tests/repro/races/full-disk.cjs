// explore: --fault ENOSPC
const fs = require('node:fs');
const { fixed, scratch } = require('./support.cjs');

const at = scratch({ settings: '{}' });
fs.writeFile(at(fixed ? 'draft' : 'settings'), '{"theme": "dark"}', (error) => {
  if (fixed && !error) fs.renameSync(at('draft'), at('settings'));
  JSON.parse(fs.readFileSync(at('settings'), 'utf8'));
});
