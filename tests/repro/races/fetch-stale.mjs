import assert from 'node:assert';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fixed, listen } from './support.cjs';

const server = http.createServer((request, response) => response.end(request.url.slice(1)));
const port = await listen(server);
let shown;
let wanted;
async function show(page) {
  wanted = page;
  const text = await (await fetch(`http://127.0.0.1:${port}/${page}`)).text();
  if (!fixed || page === wanted) shown = text;
}
await show('home');
const first = show('news');
await sleep(100);
await Promise.all([first, show('about')]);
server.close();
assert.equal(shown, 'about');
