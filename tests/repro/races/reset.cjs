// explore: --fault ECONNRESET
const http = require('node:http');
const { fixed, listen } = require('./support.cjs');

const server = http.createServer((_, response) => response.end('hello'));
listen(server).then((port) => {
  const request = http.get({ host: '127.0.0.1', port, agent: false }, (response) => response.resume());
  request.on('close', () => server.close());
  if (fixed) request.on('error', () => {});
});
