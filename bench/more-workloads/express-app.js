// An Express app with a JSON body, a route parameter and a query, and its keep-alive clients in the same process.
const http = require('node:http');
const express = require('../../tests/packages/node_modules/express');
const N = 3000,
  IN_FLIGHT = 8;
const notes = new Map();
const app = express().use(express.json());
app.put('/notes/:id', (request, response) =>
  response.status(201).json({ count: notes.set(request.params.id, request.body).size }),
);
app.get('/notes/:id', (request, response) =>
  response.json({ note: notes.get(request.params.id), view: request.query.view }),
);
const agent = new http.Agent({ keepAlive: true });
let asked = 0,
  answered = 0,
  good = 0;
const ask = () => {
  const id = asked++,
    writes = id % 4 === 0;
  const options = {
    host: '127.0.0.1',
    port: server.address().port,
    agent,
    method: writes ? 'PUT' : 'GET',
    path: '/notes/' + (id % 100) + '?view=full',
  };
  if (writes) options.headers = { 'content-type': 'application/json' };
  http
    .request(options, (response) => {
      let body = '';
      response
        .on('data', (chunk) => (body += chunk))
        .on('end', () => {
          if (response.statusCode < 300 && JSON.parse(body)) good++;
          if (++answered === N) {
            console.log('done ' + good);
            agent.destroy();
            server.close();
          } else if (asked < N) ask();
        });
    })
    .end(writes ? JSON.stringify({ text: 'note ' + id }) : undefined);
};
const server = app.listen(0, '127.0.0.1', () => {
  for (let i = 0; i < IN_FLIGHT; i++) ask();
});
