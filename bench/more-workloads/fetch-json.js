// `fetch` posts JSON to a server in the same process, and reads JSON back.
const http = require('node:http');
const N = 4000,
  IN_FLIGHT = 8;
const server = http.createServer((request, response) => {
  let body = '';
  request
    .on('data', (chunk) => (body += chunk))
    .on('end', () => {
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ twice: JSON.parse(body).n * 2 }));
    });
});
let asked = 0,
  sum = 0;
async function client(url) {
  while (asked < N) {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ n: asked++ }),
    });
    const { twice } = await response.json();
    sum += twice;
  }
}
server.listen(0, '127.0.0.1', async () => {
  await Promise.all(
    Array.from({ length: IN_FLIGHT }, () => client('http://127.0.0.1:' + server.address().port + '/double')),
  );
  console.log('done ' + sum);
  server.close();
  server.closeAllConnections();
});
