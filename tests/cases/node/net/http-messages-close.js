const http = require('http');
const logEvents = require('./support/log-events.js');

const server = http.createServer((req, res) => {
  logEvents('request', req, 'end close');
  logEvents('response', res, 'finish close').end('hello');
});
server.listen(0, '127.0.0.1', () => {
  const options = { host: '127.0.0.1', port: server.address().port, agent: false };
  http.get(options, (res) => res.resume().on('end', () => server.close()));
});
