const { Readable, Transform, Writable } = require('stream');

const watch = (name, stream) => {
  for (const event of ['end', 'finish', 'close']) stream.on(event, () => console.log(name, event));
  return stream;
};

const direct = watch('direct', new Writable({ write: (chunk, encoding, done) => done() }));
direct.end();
console.log('end returned');

const source = watch('source', new Readable({ read() {} }));
const upper = new Transform({
  transform: (chunk, encoding, done) => done(null, String(chunk).toUpperCase()),
  flush: (done) => done(null, '!'),
});
const sink = new Writable({
  write: (chunk, encoding, done) => done(console.log('write', String(chunk))),
  final: (done) => done(console.log('final')),
});
source.pipe(watch('upper', upper)).pipe(watch('sink', sink));
source.push('a');
source.push(null);
