const assert = require('assert');
const { Readable } = require('stream');
const { buffer } = require('stream/consumers');
const { promisify } = require('util');
const zlib = require('zlib');

const { constants } = zlib;
const data = Buffer.from(Array.from({ length: 9000 }, (_, i) => `${(i * 7919) % 10007},`).join(''));
const bytewise = (bytes) => Readable.from([...bytes].map((byte) => Buffer.of(byte)));
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };

for (const name of ['openssl', 'zlib', 'zstd']) assert.match(process.versions[name], /^\d+\.\d+\.\d+$/);

async function main() {
  for (const [format, options, badCode] of [
    ['brotli', FAST, 'ERR__ERROR_FORMAT_PADDING_2'],
    ['zstd', {}, 'ZSTD_error_prefix_unknown'],
  ]) {
    const [pack, unpack] = [zlib[`${format}CompressSync`], zlib[`${format}DecompressSync`]];
    const packed = await promisify(zlib[`${format}Compress`])(data, { ...options, chunkSize: 999 });
    assert.ok(packed.length < data.length / 2);
    assert.deepStrictEqual(unpack(packed), data);
    assert.deepStrictEqual(await promisify(zlib[`${format}Decompress`])(packed, { chunkSize: 999 }), data);
    assert.throws(() => unpack(packed.subarray(0, -3)), { code: 'Z_BUF_ERROR' });
    assert.throws(() => unpack('not compressed at all'), { code: badCode });
    assert.throws(() => unpack(packed, { maxOutputLength: 99 }), { code: 'ERR_BUFFER_TOO_LARGE' });
    assert.throws(() => pack('', { params: { 9999: 1 } }), { code: `ERR_${format.toUpperCase()}_INVALID_PARAM` });
    assert.throws(() => pack('', { params: { 4: 111 } }), { code: 'ERR_ZLIB_INITIALIZATION_FAILED' });

    const trailed = Buffer.concat([packed, Buffer.from('junk')]);
    assert.deepStrictEqual(unpack(trailed), data);
    assert.throws(() => unpack(trailed, { rejectGarbageAfterEnd: true }), {
      code: 'ERR_TRAILING_JUNK_AFTER_STREAM_END',
    });

    const dictionary = data.subarray(0, 500);
    const short = pack(dictionary, { dictionary });
    assert.ok(short.length < 30);
    assert.deepStrictEqual(unpack(short, { dictionary }), dictionary);
  }

  assert.strictEqual(zlib.brotliCompressSync('hello hello').toString('hex'), '0b058068656c6c6f2068656c6c6f03');
  assert.strictEqual(zlib.zstdCompressSync('x').toString('hex'), '28b52ffd200109000078');
  assert.throws(() => zlib.zstdCompressSync('x', { pledgedSrcSize: 2 }), { code: 'ZSTD_error_srcSize_wrong' });

  const frames = Buffer.concat([zlib.zstdCompressSync('ab'), zlib.zstdCompressSync('cd')]);
  assert.strictEqual(`${zlib.zstdDecompressSync(frames)}`, 'abcd');
  assert.strictEqual(`${await buffer(bytewise(frames).pipe(zlib.createZstdDecompress()))}`, 'abcd');

  const flushed = zlib.createBrotliCompress();
  flushed.write('so far');
  await promisify(flushed.flush.bind(flushed))();
  const partial = { finishFlush: constants.BROTLI_OPERATION_FLUSH };
  assert.strictEqual(`${zlib.brotliDecompressSync(flushed.read(), partial)}`, 'so far');

  const web = new Blob(['web']).stream().pipeThrough(new CompressionStream('brotli'));
  assert.strictEqual(await new Response(web.pipeThrough(new DecompressionStream('brotli'))).text(), 'web');
}

main();
