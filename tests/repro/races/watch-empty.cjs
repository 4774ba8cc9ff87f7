const assert = require('node:assert');
const fs = require('node:fs');
const { fixed, scratch } = require('./support.cjs');

const at = scratch({ config: 'old' });
const seen = [];
const watcher = fs.watch(at('config'), () => seen.push(fs.readFileSync(at('config'), 'utf8')));
fs.writeFile(at('config'), 'new', () => setTimeout(() => watcher.close(), 50));
process.on('exit', () => assert.ok(fixed || !seen.includes(''), 'it read an empty file'));
