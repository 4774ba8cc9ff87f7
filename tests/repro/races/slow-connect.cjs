const assert = require('node:assert');
const net = require('node:net');
const { fixed, listen } = require('./support.cjs');

const server = net.createServer((socket) => {
  socket.end();
  server.close();
});
listen(server).then((port) => {
  const client = net.connect(port, '127.0.0.1');
  const use = () => {
    assert.ok(!client.connecting, 'it is still connecting');
    client.resume();
  };
  if (fixed) client.on('connect', use);
  else setTimeout(use, 100);
});
