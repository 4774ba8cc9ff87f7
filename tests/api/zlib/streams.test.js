const assert = require('assert');
const { once } = require('events');
const { Readable } = require('stream');
const { pipeline } = require('stream/promises');
const { promisify } = require('util');
const zlib = require('zlib');

const data = Buffer.from(Array.from({ length: 20000 }, (_, i) => `${(i * 7919) % 10007},`).join(''));
const collect = async (stream) => Buffer.concat(await stream.toArray());

async function main() {
  for (const [pack, unpack] of [
    ['gzip', 'gunzip'],
    ['deflate', 'unzip'],
    ['deflateRaw', 'inflateRaw'],
  ]) {
    const packed = await promisify(zlib[pack])(data, { level: 1 });
    assert.deepStrictEqual(zlib[`${unpack}Sync`](packed), data);
    assert.deepStrictEqual(await promisify(zlib[unpack])(packed), data);
    await assert.rejects(promisify(zlib[unpack])(packed.subarray(0, 100)), { code: 'Z_BUF_ERROR', errno: -5 });
    await assert.rejects(promisify(zlib[unpack])(packed, { maxOutputLength: 50000 }), { code: 'ERR_BUFFER_TOO_LARGE' });
  }

  const halves = [data.subarray(0, 999), data.subarray(999)];
  assert.deepStrictEqual(
    await pipeline(Readable.from(halves), zlib.createGzip(), new zlib.Gunzip({ chunkSize: 1000 }), collect),
    data,
  );
  const members = Buffer.concat([zlib.gzipSync('ab'), zlib.gzipSync('cd')]);
  const bytewise = Readable.from([...members].map((byte) => Buffer.of(byte)));
  assert.strictEqual(`${await pipeline(bytewise, zlib.createGunzip(), collect)}`, 'abcd');

  const web = ReadableStream.from(halves).pipeThrough(new CompressionStream('gzip'));
  assert.deepStrictEqual(Buffer.concat(await Array.fromAsync(web.pipeThrough(new DecompressionStream('gzip')))), data);
  await assert.rejects(
    Array.fromAsync(ReadableStream.from(halves).pipeThrough(new DecompressionStream('deflate'))),
    TypeError,
  );

  // As WebSocket's permessage-deflate does it.
  const deflate = zlib.createDeflateRaw();
  deflate.write('hello');
  await promisify(deflate.flush).call(deflate, zlib.Z_SYNC_FLUSH);
  const start = deflate.read();
  assert.strictEqual(start.subarray(-4).toString('hex'), '0000ffff');
  await promisify(deflate.params).call(deflate, 0, 0);
  const rest = await collect(deflate.end('a'.repeat(100)));
  assert.ok(rest.length > 100);
  assert.strictEqual(zlib.inflateRawSync(Buffer.concat([start, rest])).length, deflate.bytesWritten);

  // With no reader it must stop inflating.
  const bomb = zlib.createInflate().end(zlib.deflateSync(Buffer.alloc(1 << 22)));
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.ok(bomb.readableLength <= bomb.readableHighWaterMark + 16384);
  await once(bomb.destroy(), 'close');

  const busy = zlib.createGzip();
  busy.write(data);
  await once(busy.destroy(), 'close');
  process.exitCode = 0;
}

process.exitCode = 1;
main();
