const assert = require('node:assert/strict');
const { once } = require('node:events');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { receiveMessageOnPort } = require('node:worker_threads');

const dataCloneError = { name: 'DataCloneError' };

require('./fixtures/steps')({
  'a message listener starts the port and keeps the loop alive'() {
    const { port1 } = new MessageChannel();
    const seen = [port1.hasRef()];
    const listener = () => {};
    seen.push(port1.on('message', listener).hasRef(), port1.listenerCount('message'));
    seen.push(port1.off('message', listener).hasRef());
    port1.onmessage = listener;
    seen.push(port1.hasRef());
    port1.unref();
    assert.deepEqual([...seen, port1.hasRef()], [false, true, 1, false, true, false]);
  },

  async 'both styles of listener run in the order they were added'() {
    const { port1, port2 } = new MessageChannel();
    const seen = [];
    port2.on('message', (data) => seen.push(data));
    port2.addEventListener('message', (event) => seen.push(event.data, event.target === port2, event.ports.length));
    port1.postMessage('a', [new MessageChannel().port1]);
    port1.close();
    await once(port2, 'close');
    assert.deepEqual(seen, ['a', 'a', true, 1]);
  },

  async 'a port closes in the close phase, and the other end a turn later'() {
    const { port1, port2 } = new MessageChannel();
    const seen = [];
    await nextTurn();
    await new Promise((resolve) => setTimeout(resolve, 1));
    port1.close(() => seen.push('first'));
    port2.on('close', () => seen.push('second'));
    for (const turn of [1, 2, 3]) seen.push(await nextTurn(turn));
    assert.deepEqual(seen, [1, 'first', 2, 'second', 3]);
  },

  async 'closing a port in its listener does not cut the batch short'() {
    const { port1, port2 } = new MessageChannel();
    const seen = [];
    port2.on('message', (data) => {
      seen.push(data);
      port2.close();
    });
    for (const data of [1, 2]) port1.postMessage(data);
    await once(port2, 'close');
    assert.deepEqual(seen, [1, 2]);
  },

  async 'a port that feeds itself lets the loop turn after a thousand messages'() {
    const { port1, port2 } = new MessageChannel();
    let count = 0;
    const turned = new Promise((resolve) => {
      port2.on('message', () => {
        if (++count === 1) setImmediate(resolve);
        port1.postMessage(null);
      });
    });
    port1.postMessage(null);
    await turned;
    port2.close();
    assert.equal(count, 1000);
  },

  async 'a transferred port takes its messages, and the old object closes'() {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage('before');
    const closed = once(
      port2.on('close', () => {}),
      'close',
    );
    const moved = structuredClone(port2, { transfer: [port2] });
    port1.postMessage('after');
    // Node crashes.
    if (process.versions.rondo) assert.equal(receiveMessageOnPort(port2), undefined);
    assert.deepEqual(
      [1, 2, 3].map(() => receiveMessageOnPort(moved)?.message),
      ['before', 'after', undefined],
    );
    await Promise.all([closed, once(moved.on('message', assert.fail), 'close'), port1.close()]);
  },

  async 'a port in a message that is dropped is closed'() {
    const carrier = new MessageChannel();
    const { port1, port2 } = new MessageChannel();
    carrier.port1.postMessage(port1, [port1]);
    carrier.port2.close();
    await once(port2.on('message', assert.fail), 'close');
  },

  // Node overflows its stack.
  async 'rondo only: a long chain of ports in messages is dropped without recursion'() {
    const end = new MessageChannel();
    let link = end.port1;
    for (let i = 0; i < 5000; i++) {
      const { port1, port2 } = new MessageChannel();
      port1.postMessage(link, [link]);
      link = port2;
    }
    link.close();
    await once(end.port2.on('message', assert.fail), 'close');
  },

  'bad transfers are refused'() {
    const { port1 } = new MessageChannel();
    const other = new MessageChannel().port1;
    assert.throws(() => port1.postMessage(0, [port1]), dataCloneError);
    assert.throws(() => port1.postMessage(0, [other, other]), dataCloneError);
    assert.throws(() => port1.postMessage(0, [null]), dataCloneError);
    assert.throws(() => port1.postMessage(0, 1), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => port1.postMessage(), { code: 'ERR_MISSING_ARGS' });
    assert.throws(() => port1.postMessage.call({}, 0), TypeError);
    assert.throws(() => new MessagePort(), { code: 'ERR_CONSTRUCT_CALL_INVALID' });
    assert.throws(() => receiveMessageOnPort({}), { code: 'ERR_INVALID_ARG_TYPE' });
    const closing = {
      get port() {
        other.close();
        return other;
      },
    };
    assert.throws(() => port1.postMessage(closing, [other]), dataCloneError);
  },

  async 'a broadcast reaches each other channel of its name'() {
    const [sender, first, second, stranger] = ['a', 'a', 'a', 'b'].map((name) => new BroadcastChannel(name));
    sender.postMessage({ n: 1 });
    assert.deepEqual(receiveMessageOnPort(second), { message: { n: 1 } });
    assert.deepEqual((await once(first, 'message'))[0].data, { n: 1 });
    assert.deepEqual([sender, stranger].map(receiveMessageOnPort), [undefined, undefined]);
    for (const channel of [sender, first, second]) channel.close();
    assert.throws(() => sender.postMessage(0), { name: 'InvalidStateError' });
    assert.equal(stranger.unref(), stranger);
  },
});
