const assert = require('node:assert');
const fs = require('node:fs');
const { promisify } = require('node:util');
const { fixed, scratch } = require('./support.cjs');

const at = scratch();
const write = promisify(fs.writeFile);
const first = write(at('note'), 'the longer text');
const second = (fixed ? first : Promise.resolve()).then(() => write(at('note'), 'short'));
Promise.all([first, second]).then(() => assert.match(fs.readFileSync(at('note'), 'utf8'), /^(short|the longer text)$/));
