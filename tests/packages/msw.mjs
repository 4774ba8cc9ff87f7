import { HttpResponse, http } from 'msw';
import { setupServer } from 'msw/node';
import { request, serve } from './support/loopback.cjs';

const server = await serve((_, response) => response.end('real'));
const origin = `http://127.0.0.1:${server.address().port}`;
const mocks = setupServer(http.get(`${origin}/user/:id`, ({ params }) => HttpResponse.json(params)));

mocks.listen();
console.log(await (await fetch(`${origin}/user/1`)).json());
console.log(await request(server, 'GET', '/user/2'));
mocks.close();
console.log(await request(server, 'GET', '/user/3'));
server.close();
