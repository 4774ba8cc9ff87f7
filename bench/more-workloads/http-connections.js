// A new connection for each request, as from clients that keep none open.
const http = require('node:http');
const N = 3000,
  IN_FLIGHT = 16;
const server = http.createServer((request, response) =>
  response.setHeader('x-agent', request.headers['user-agent']).end('hello'),
);
let asked = 0,
  answered = 0;
const ask = () => {
  asked++;
  http.get(
    { host: '127.0.0.1', port: server.address().port, agent: false, headers: { 'user-agent': 'bench' } },
    (response) => {
      response.resume().on('end', () => {
        if (++answered === N) {
          console.log('done ' + answered);
          server.close();
        } else if (asked < N) ask();
      });
    },
  );
};
server.listen(0, '127.0.0.1', () => {
  for (let i = 0; i < IN_FLIGHT; i++) ask();
});
