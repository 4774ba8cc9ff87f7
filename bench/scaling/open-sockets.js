// 800 run: connections that are all open at once.
const size = Number(process.argv[2]);
const net = require('node:net');
const sockets = [];
const server = net.createServer((socket) => socket.pipe(socket)).listen(0, '127.0.0.1', connect);

function connect() {
  if (sockets.length === size) {
    for (const socket of sockets) socket.end();
    server.close();
    return;
  }
  const socket = net.connect(server.address().port, '127.0.0.1').once('data', connect);
  socket.write('hello');
  sockets.push(socket);
}
