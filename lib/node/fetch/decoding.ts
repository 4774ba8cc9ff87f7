/** Turns the bytes of a response into its body, by undoing its content codings. */
import type { Failure, Sink, Source } from '../stream/types';
import { Download } from '../../web/fetch/download';
import type { Bytes } from '../../web/fetch/types';

const MOST_CODINGS = 5;
const Z_SYNC_FLUSH = 2;
const BROTLI_OPERATION_FLUSH = 1;
const Z_DEFLATED = 8;

type Fail = (error: NonNullable<Failure>) => void;
type Decoder = (source: Source, fail: Fail) => Source;

/** As in browsers, `finishFlush` takes a body that lacks its last bytes as it is. */
const zlibStream = (name: string, fail: Fail, finishFlush?: number) =>
  require<Record<string, (options: object) => Source & Sink>>('../zlib')[name]({ finishFlush }).on('error', fail);

/** Some servers leave out zlib's header, which shows in the first byte. */
function inflate(source: Source, fail: Fail): Source {
  const { PassThrough }: typeof import('../stream/transform') = require('../stream/transform');
  const output = new PassThrough();
  const endEmpty = () => output.end();
  source.once('end', endEmpty).once('data', (first: Bytes) => {
    const name = (first[0] & 0x0f) === Z_DEFLATED ? 'createInflate' : 'createInflateRaw';
    const inflater = zlibStream(name, fail, Z_SYNC_FLUSH);
    inflater.write(first);
    source.off('end', endEmpty).pipe(inflater).pipe(output);
  });
  return output;
}

const gunzip: Decoder = (source, fail) => source.pipe(zlibStream('createGunzip', fail, Z_SYNC_FLUSH));

const DECODERS = new Map<string, Decoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['deflate', inflate],
  ['br', (source, fail) => source.pipe(zlibStream('createBrotliDecompress', fail, BROTLI_OPERATION_FLUSH))],
  ['zstd', (source, fail) => source.pipe(zlibStream('createZstdDecompress', fail))],
]);

/** Node's `fetch` has a name of its own for a connection that ends too soon. */
export function causeOf(error: NonNullable<Failure>): Error {
  if (error.code !== 'ECONNRESET' || 'errno' in error) return error;
  return Object.assign(new Error('other side closed'), { name: 'SocketError', code: 'UND_ERR_SOCKET' });
}

/** A body with a coding that is not known stays as it came. */
export function downloadOf(source: Source, codings: string | null, cancel: (why?: unknown) => void): Download | Error {
  let last = source;
  const body = new Download({ pull: () => last.resume(), cancel });
  const fail: Fail = (error) => body.fail(new TypeError('terminated', { cause: causeOf(error) }));
  source.on('error', fail);
  const decoders = codings ? codings.split(',').map((coding) => DECODERS.get(coding.trim().toLowerCase())) : [];
  if (decoders.length > MOST_CODINGS) {
    cancel();
    return new Error(`too many content-encodings in response: ${decoders.length}, maximum allowed is ${MOST_CODINGS}`);
  }
  if (codings && decoders.every((decode) => decode !== undefined))
    for (const decode of decoders.reverse()) last = decode(last, fail);
  last.on('data', (chunk: Bytes) => body.data(chunk) || last.pause());
  last.on('end', () => body.end());
  return body;
}
