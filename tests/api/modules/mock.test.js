const assert = require('node:assert/strict');
const { mock } = require('node:test');
const waits = require('node:timers/promises');

const sum = mock.fn(
  (a, b) => a + b,
  () => 0,
  { times: 1 },
);
assert.deepEqual([sum(1, 2), sum(1, 2)], [0, 3]);
sum.mock.mockImplementationOnce(() => -1);
assert.deepEqual([sum(1, 2), sum(2, 2), sum.length], [-1, 4, 2]);
assert.deepEqual(sum.mock.calls.map((call) => [...call.arguments, call.result]).at(-1), [2, 2, 4]);

class Account {
  get balance() {
    return 1;
  }
  close() {
    throw new Error('closed');
  }
}
const account = Object.assign(new Account(), { owner: 'a' });
mock.method(account, 'close');
mock.getter(account, 'balance', () => 2);
mock.property(account, 'owner', 'b');
assert.throws(() => account.close(), /closed/);
assert.deepEqual([account.close.mock.calls[0].this, account.close.mock.calls[0].error.message], [account, 'closed']);
assert.deepEqual([account.balance, account.owner], [2, 'b']);
mock.restoreAll();
assert.deepEqual([account.balance, account.owner, account.close.mock], [1, 'a', undefined]);

const real = setTimeout;
const log = [];
mock.timers.enable({ now: 1000 });
const interval = setInterval(() => log.push('interval'), 40);
setTimeout((word) => log.push(word), 50, 'timeout');
clearTimeout(setTimeout(() => log.push('cleared'), 1));
setImmediate(() => log.push('immediate'));
waits.setTimeout(90, 'promise').then((word) => log.push(word));
mock.timers.tick(100);
clearInterval(interval);
assert.deepEqual([Date.now(), Date.parse(new Date().toISOString()), new Date(5).getTime()], [1100, 1100, 5]);
mock.timers.reset();
assert.equal(setTimeout, real);
process.on('exit', () => assert.deepEqual(log, ['immediate', 'interval', 'timeout', 'interval', 'promise']));
