// Raw sockets on loopback: many short round trips, and then one long transfer.
const net = require('node:net');
const TRIPS = 40000,
  CLIENTS = 16,
  BLOCKS = 2000,
  BLOCK = Buffer.alloc(65536, 'x');
const server = net.createServer({ noDelay: true }, (socket) => socket.pipe(socket));
const connect = () => net.connect({ host: '127.0.0.1', port: server.address().port, noDelay: true });
let trips = 0,
  open = CLIENTS;
const chat = () => {
  const socket = connect().on('data', () => (++trips <= TRIPS - CLIENTS ? socket.write('ping') : socket.end()));
  socket.on('close', () => --open === 0 && transfer()).write('ping');
};
const transfer = () => {
  let sent = 0,
    received = 0;
  const socket = connect().on('data', (chunk) => (received += chunk.length) === BLOCKS * BLOCK.length && socket.end());
  const pump = () => {
    while (sent++ < BLOCKS) if (!socket.write(BLOCK)) return socket.once('drain', pump);
  };
  socket.on('close', () => {
    console.log('done ' + trips + ' ' + received);
    server.close();
  });
  pump();
};
server.listen(0, '127.0.0.1', () => {
  for (let i = 0; i < CLIENTS; i++) chat();
});
