const assert = require('node:assert');
const fs = require('node:fs');
const { fixed, scratch } = require('./support.cjs');

const at = scratch();
const buffer = Buffer.from('first');
const fd = fs.openSync(at('out'), 'w');
fs.write(fd, fixed ? Buffer.from(buffer) : buffer, () => assert.equal(fs.readFileSync(at('out'), 'utf8'), 'first'));
buffer.write('later');
