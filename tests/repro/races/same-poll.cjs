const assert = require('node:assert');
const fs = require('node:fs');
const { fixed } = require('./support.cjs');

const names = [];
fs.stat('.', () => setImmediate(() => names.push('flush')));
fs.access('.', () => names.push('add'));
process.on('exit', () => assert.ok(fixed || names[0] === 'add', 'the flush came too soon'));
