const assert = require('node:assert');
const { isMainThread, parentPort, Worker } = require('node:worker_threads');
const { fixed } = require('./support.cjs');

if (isMainThread) {
  const channel = new BroadcastChannel('settings');
  let theme = 'light';
  const changed = new Promise((resolve) => {
    channel.onmessage = ({ data }) => {
      theme = data;
      resolve();
    };
  });
  new Worker(__filename).once('message', () =>
    setTimeout(async () => {
      if (fixed) await changed;
      assert.equal(theme, 'dark');
      channel.close();
    }, 200),
  );
} else {
  parentPort.postMessage('starting');
  const channel = new BroadcastChannel('settings');
  channel.postMessage('dark');
  channel.close();
}
