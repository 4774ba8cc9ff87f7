const { once } = require('node:events');
const net = require('node:net');
const { pipeline, Transform } = require('node:stream');
const split = require('split2');

const server = net.createServer({ allowHalfOpen: true }, (socket) => {
  const add = new Transform({ objectMode: true, transform: ({ a, b }, _, done) => done(null, `${a + b}\n`) });
  pipeline(socket, split(JSON.parse), add, socket, () => server.close());
});

async function main() {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = net.connect(server.address().port, '127.0.0.1');
  client.write('{"a":1,"b":2}\n{"a":"é",');
  client.end('"b":"!"}\r\n{"a":5,"b":6}');
  for await (const line of client.pipe(split())) console.log(line);
}

main();
