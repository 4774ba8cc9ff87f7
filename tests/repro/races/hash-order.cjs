const assert = require('node:assert');
const crypto = require('node:crypto');
const { fixed } = require('./support.cjs');

const names = [];
crypto.pbkdf2('first', 'salt', 1, 8, 'sha256', () => names.push('first'));
setTimeout(() => crypto.subtle.digest('SHA-256', Buffer.from('second')).then(() => names.push('second')), 30);
process.on('exit', () => assert.deepEqual(fixed ? names.sort() : names, ['first', 'second']));
