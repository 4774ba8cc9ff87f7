const http = require('http');
const net = require('net');
const logEvents = require('./support/log-events.js');

let client;
const server = http.createServer((req, res) => {
  logEvents('request', req, 'aborted error end close');
  logEvents('response', res, 'finish close');
  client.destroy();
  server.close();
});
server.listen(0, '127.0.0.1', () => {
  client = net.connect(server.address().port, '127.0.0.1');
  client.write('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 5\r\n\r\n');
});
