const assert = require('node:assert');
const net = require('node:net');
const { fixed, listen } = require('./support.cjs');

const server = net.createServer((socket) => {
  const chunks = [];
  socket.on('data', (chunk) => chunks.push(`${chunk}`));
  socket.on('end', () => {
    server.close();
    assert.deepEqual(fixed ? chunks.join('').split(/(?<=;)/) : chunks, ['one;', 'two;']);
  });
});
listen(server).then((port) => {
  const client = net.connect(port, '127.0.0.1', () => {
    client.write('one;');
    setTimeout(() => client.end('two;'), 50);
  });
});
