const http = require('http');
const net = require('net');
const logEvents = require('./support/log-events.js');

const server = net.createServer((socket) => socket.resume().end('HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n'));
server.listen(0, '127.0.0.1', () => {
  const req = http.get({ host: '127.0.0.1', port: server.address().port, agent: false }, (res) => {
    logEvents('response', res.resume(), 'aborted error end close');
    server.close();
  });
  logEvents('request', req, 'error close');
});
