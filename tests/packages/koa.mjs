import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import Koa from 'koa';
import loopback from './support/loopback.cjs';
import scratch from './support/scratch.cjs';

const file = scratch({ 'motd.txt': 'welcome' });
const app = new Koa({ asyncLocalStorage: true });
app.on('error', (error, ctx) => console.log(`logged ${error.code ?? error.message} for ${ctx.path}`));

app.use(async (ctx, next) => {
  console.log(`> ${ctx.method} ${ctx.url}`);
  await next();
  console.log(`< ${ctx.status} ${ctx.type} ${app.currentContext === ctx}`);
});
app.use(async (ctx) => {
  if (ctx.path === '/text') ctx.body = await readFile(file(ctx.query.name), 'utf8');
  if (ctx.path === '/json') ctx.body = { accepts: ctx.accepts('json'), host: ctx.URL.hostname };
  if (ctx.path === '/stream') ctx.body = createReadStream(file('motd.txt'));
  if (ctx.path === '/web') ctx.body = Readable.toWeb(Readable.from([Buffer.from('web')]));
  if (ctx.path === '/blob') ctx.body = new Blob(['blob']);
  if (ctx.path === '/secret') ctx.throw(403, 'keep out');
});

const server = await loopback.serve(app.callback());
for (const path of ['/text?name=motd.txt', '/text?name=no', '/json', '/stream', '/web', '/blob', '/secret', '/no']) {
  console.log(await loopback.request(server, 'GET', path));
}
server.close();
