const assert = require('assert');
const domain = require('domain');
const EventEmitter = require('events');
const fs = require('fs');

const caught = [];

function guarded(name, work) {
  domain
    .create()
    .on('error', (error) => caught.push(`${name}: ${error.message}`))
    .run(work);
}

function fail() {
  throw new Error('thrown');
}

guarded('timer', () => setTimeout(fail));
guarded('file', () => fs.stat('.', fail));
guarded('promise', () => Promise.resolve().then(fail));
guarded('emitter', () => process.nextTick(() => new EventEmitter().emit('error', new Error('emitted'))));
guarded('outer', () => guarded('inner', () => setImmediate(fail)));
setImmediate(() => guarded('around', () => domain.create().on('error', fail).run(fail)));
assert.ok(!process.domain);

process.on('exit', () => {
  const thrown = ['around', 'file', 'inner', 'promise', 'timer'].map((name) => `${name}: thrown`);
  assert.deepStrictEqual(caught.sort(), ['emitter: emitted', ...thrown].sort());
});
