const net = require('net');
const logEvents = require('./support/log-events.js');

const server = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1', () => {
  const client = net.connect(server.address().port, '127.0.0.1').resume();
  logEvents('client', client, 'connect end finish close').on('close', () => server.close());
});
