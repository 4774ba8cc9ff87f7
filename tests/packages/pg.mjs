import { createHash, createHmac, pbkdf2Sync } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import pg from 'pg';

const salted = pbkdf2Sync('secret', 'salt', 16, 32, 'sha256');
const hmac = (key, data) => createHmac('sha256', key).update(data).digest();

function message(type, body) {
  const head = Buffer.from(`${type}size`);
  head.writeInt32BE(body.length + 4, 1);
  return Buffer.concat([head, Buffer.from(body, 'latin1')]);
}

/** PostgreSQL's side of SCRAM-SHA-256. It is given the text of each of the client's messages. */
function* authenticate(socket) {
  const send = (step, text = '') => socket.write(message('R', `\0\0\0${step}${text}`));
  send('\n', 'SCRAM-SHA-256\0\0');
  const first = (yield).split(',,')[1];
  const challenge = `r=${first.split('r=')[1]}server,s=${btoa('salt')},i=16`;
  send('\v', challenge);
  const [final, proof] = (yield).split(',p=');
  const signed = [first, challenge, final].join();
  const clientKey = hmac(salted, 'Client Key');
  const signature = hmac(createHash('sha256').update(clientKey).digest(), signed);
  if (proof !== Buffer.from(clientKey.map((byte, at) => byte ^ signature[at])).toString('base64'))
    return socket.end(message('E', 'Mwrong password\0\0'));
  send('\f', `v=${hmac(hmac(salted, 'Server Key'), signed).toString('base64')}`);
  send('\0');
  return socket.write(message('Z', 'I'));
}

const server = net.createServer((socket) => {
  const steps = authenticate(socket);
  // The first message has no type.
  let input = Buffer.from('?');
  socket.on('error', () => {});
  socket.on('data', (chunk) => {
    input = Buffer.concat([input, chunk]);
    if (input.length < 5 || input.length <= input.readInt32BE(1)) return;
    steps.next(input.toString('latin1', 5));
    input = Buffer.alloc(0);
  });
});
await once(server.listen(0, '127.0.0.1'), 'listening');

for (const password of ['secret', 'guess']) {
  const client = new pg.Client({ host: '127.0.0.1', port: server.address().port, user: 'user', password });
  console.log(await client.connect().then(() => 'connected', (error) => error.message));
  await client.end();
}
server.close();
