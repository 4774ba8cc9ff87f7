import zlib from 'node:zlib';
import { Agent, fetch, request } from 'undici';
import { serve } from './support/loopback.cjs';

const PACKERS = { br: zlib.brotliCompressSync, zstd: zlib.zstdCompressSync };

const server = await serve(({ url }, response) => {
  const coding = url.slice(1);
  if (coding) response.writeHead(200, { 'content-encoding': coding }).end(PACKERS[coding](`packed as ${coding}`));
  else response.end('plain');
});
server.keepAliveTimeout = 0;
const origin = `http://127.0.0.1:${server.address().port}/`;
const dispatcher = new Agent({ pipelining: 0, headersTimeout: 0, bodyTimeout: 0, connectTimeout: 0 });

console.log(await (await request(origin, { dispatcher })).body.text());
for (const coding in PACKERS) console.log(await (await fetch(origin + coding, { dispatcher })).text());
await dispatcher.close();
server.close();
