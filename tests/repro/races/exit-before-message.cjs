const assert = require('node:assert');
const { fork } = require('node:child_process');
const { fixed } = require('./support.cjs');

if (process.send) {
  process.send('result', () => process.disconnect());
} else {
  let result;
  const child = fork(__filename).on('message', (message) => (result = message));
  child.on(fixed ? 'message' : 'exit', () => assert.equal(result, 'result'));
}
