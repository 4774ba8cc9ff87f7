const { once } = require('node:events');
const { WebSocketServer } = require('ws');
const { serve } = require('./support/loopback.cjs');

async function main() {
  const server = await serve();
  new WebSocketServer({ server }).on('connection', (peer) => {
    peer.on('message', (data, binary) => peer.send(data, { binary }));
  });

  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`, 'chat');
  socket.binaryType = 'arraybuffer';
  await once(socket, 'open');
  socket.send(new Blob(['blob']));
  socket.send('é'.repeat(63));
  console.log('open', socket.protocol, socket.bufferedAmount);
  socket.onmessage = ({ data }) => {
    console.log(typeof data, data.length ?? Buffer.from(data).toString());
    if (typeof data === 'string') socket.close(4000, 'done');
  };
  const [{ code, reason, wasClean }] = await once(socket, 'close');
  console.log('close', code, reason, wasClean, socket.bufferedAmount);
  server.close();
}

main();
