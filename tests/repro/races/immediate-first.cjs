const assert = require('node:assert');
const { fixed } = require('./support.cjs');

const names = [];
const start = () => {
  setTimeout(() => names.push('timer'));
  setImmediate(() => names.push('immediate'));
};
if (fixed) require('node:fs').stat('.', start);
else start();
process.on('exit', () => assert.equal(names[0], fixed ? 'immediate' : 'timer'));
