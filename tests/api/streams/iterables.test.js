// An iterator is closed if it is left early, and only then. Closing one of readable-stream's destroys its stream.
const assert = require('assert');
const fs = require('fs/promises');
const { Writable } = require('stream');
const { buffer, text } = require('stream/consumers');
const { pipeline } = require('stream/promises');
const { test } = require('node:test');

async function closes(consume, value) {
  let count = 0;
  let isClosed = false;
  const iterator = {
    next: async () => ({ done: count++ > 1, value }),
    return: async () => ({ done: (isClosed = true) }),
  };
  await consume({ [Symbol.asyncIterator]: () => iterator }).catch(() => {});
  assert.ok(count > 0);
  return isClosed;
}

const CONSUMERS = {
  text,
  writeFile: (source) => fs.writeFile('/dev/null', source),
  pipeline: (source) => pipeline(source, new Writable({ write: (_chunk, _encoding, done) => done() })),
  fromAsync: (source) => Array.fromAsync(source, (value) => value.trim()),
};

for (const [name, consume] of Object.entries(CONSUMERS)) {
  test(name, async () => {
    assert.equal(await closes(consume, 'good'), false);
    assert.equal(await closes(consume, 404), true);
  });
}

test('buffer', async () => assert.equal(await closes(buffer, 'good'), false));
