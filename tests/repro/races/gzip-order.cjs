const assert = require('node:assert');
const zlib = require('node:zlib');
const { fixed } = require('./support.cjs');

const packed = [];
const pack = (text, at) => zlib.gzip(text, (_, bytes) => (packed[fixed ? at : packed.length] = bytes));
pack('one', 0);
setTimeout(pack, 40, 'two', 1);
process.on('exit', () => assert.equal(`${zlib.gunzipSync(Buffer.concat(packed))}`, 'onetwo'));
