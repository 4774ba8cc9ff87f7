import { once } from 'node:events';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import nock from 'nock';
import { request, serve } from './support/loopback.cjs';

const server = await serve((_, response) => response.end('real'));
const place = `127.0.0.1:${server.address().port}`;

nock(`http://${place}`, { allowUnmocked: true }).post('/mocked', { a: 1 }).reply(201, 'mocked');
nock(`https://${place}`).get('/').reply(200, 'mocked over TLS');

console.log(await request(server, 'POST', '/mocked', '{"a":1}'));
console.log(await request(server, 'GET', '/other'));
const [response] = await once(https.get(`https://${place}/`, { agent: false }), 'response');
console.log(await text(response), nock.isDone());
nock.restore();
server.close();
