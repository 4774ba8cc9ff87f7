// The parts of node:stream that the seeded comparison with Node in tests/cli does not reach.
const assert = require('assert');
const { EventEmitter, once } = require('events');
const stream = require('stream');
const consumers = require('stream/consumers');
const { finished, pipeline } = require('stream/promises');
const { inherits, promisify } = require('util');

const { Duplex, PassThrough, Readable, Stream, Transform, Writable } = stream;
const same = assert.deepStrictEqual;

const collector = (into) => new Writable({ write: (chunk, _, done) => done(null, into.push(`${chunk}`)) });

async function oldStyles() {
  function Shout() {
    Transform.call(this);
  }
  inherits(Shout, Transform);
  Shout.prototype._transform = (chunk, _, done) => done(null, `${chunk}`.toUpperCase());
  const shout = new Shout();
  same(
    [Stream, EventEmitter, Readable, Writable, Duplex].map((Type) => shout instanceof Type),
    Array(5).fill(true),
  );
  same(
    [Readable() instanceof Writable, stream.Stream, Object.keys(Writable.prototype).includes('end')],
    [false, stream, true],
  );

  const source = new Stream();
  source.pipe(shout);
  const wrapped = Readable.wrap(source);
  source.emit('data', 'old');
  source.emit('end');
  same([await consumers.text(shout), await wrapped.toArray()], ['OLD', ['old']]);
}

async function promises() {
  same(promisify(stream.pipeline), pipeline);
  same(await pipeline(['{"a"', ':1}'], new PassThrough(), consumers.json), { a: 1 });
  same(await consumers.buffer(Readable.from(['a', Buffer.from('b')])), Buffer.from('ab'));
  const source = new PassThrough();
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(pipeline(source, collector([]), { signal: controller.signal }), { name: 'AbortError' });
  await assert.rejects(finished(source), { name: 'AbortError' });
  await assert.rejects(finished(new PassThrough().destroy()), { code: 'ERR_STREAM_PREMATURE_CLOSE' });

  const steps = [];
  async function* slowToClose() {
    try {
      for (;;) yield 'x';
    } finally {
      steps.push(await new Promise((resolve) => setImmediate(resolve, 'closed')));
    }
  }
  const failing = new Writable({ highWaterMark: 1, write: (_chunk, _, done) => done(new Error('full')) });
  await pipeline(slowToClose, failing).catch((error) => steps.push(error.message));
  same(steps, ['closed', 'full']);

  const [near, far] = stream.duplexPair();
  near.end('across');
  same(await consumers.text(far), 'across');
}

async function web() {
  const seen = [];
  await Readable.toWeb(Readable.from(['a', 'b'])).pipeTo(Writable.toWeb(collector(seen)));
  await pipeline(
    Readable.fromWeb(ReadableStream.from(['c'])),
    Writable.fromWeb(new WritableStream({ write: (chunk) => seen.push(`${chunk}`) })),
  );
  await pipeline(['d'], new TextEncoderStream(), new TextDecoderStream(), collector(seen));
  await pipeline(
    ['e'],
    Duplex.fromWeb(new TransformStream()),
    stream.compose(new TransformStream(), new PassThrough()),
    collector(seen),
  );
  same(seen, ['a', 'b', 'c', 'd', 'e']);

  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error('broken')) });
  await assert.rejects(finished(broken), /broken/);
  same([stream.isErrored(broken), stream.isReadable(broken), stream.isDisturbed(broken)], [true, false, false]);
  await assert.rejects(Readable.fromWeb(broken).toArray(), /broken/);
  const source = new PassThrough().on('error', () => {});
  Readable.toWeb(source).cancel(new Error('enough'));
  same((await once(source, 'error'))[0].message, 'enough');
}

process.exitCode = 1;
oldStyles()
  .then(promises)
  .then(web)
  .then(() => (process.exitCode = 0));
