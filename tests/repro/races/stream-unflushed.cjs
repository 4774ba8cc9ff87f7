const assert = require('node:assert');
const fs = require('node:fs');
const { fixed, scratch } = require('./support.cjs');

const at = scratch({ log: '' });
const check = () => assert.equal(fs.readFileSync(at('log'), 'utf8'), 'line\n');
const log = fs.createWriteStream(at('log')).end('line\n');
if (fixed) log.on('close', check);
else setTimeout(check, 100);
