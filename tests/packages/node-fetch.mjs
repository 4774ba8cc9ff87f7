import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fetch from 'node-fetch';
import loopback from './support/loopback.cjs';

const controller = new AbortController();
const server = await loopback.serve(async (req, res) => {
  if (req.url === '/old') res.writeHead(307, { location: '/echo' }).end();
  if (req.url === '/echo') res.end(JSON.stringify({ method: req.method, got: await json(req) }));
  if (req.url === '/zipped') res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('unpacked'));
  if (req.url === '/slow') controller.abort();
  if (req.url === '/reset') req.socket.destroy();
});
const base = `http://127.0.0.1:${server.address().port}`;

const moved = await fetch(`${base}/old`, { method: 'POST', body: '{"n":1}' });
console.log(moved.status, moved.redirected, await moved.json());
console.log(await (await fetch(`${base}/zipped`)).text());
await fetch(`${base}/slow`, { signal: controller.signal }).catch((error) => console.log(error.name));
await fetch(`${base}/reset`).catch((error) => console.log(error.name, error.code));
server.closeAllConnections();
server.close();
