// Small objects through a pipeline with a transform.
const { Readable, Transform, Writable, pipeline } = require('node:stream');
const N = 200000;
let made = 0,
  seen = 0;
pipeline(
  new Readable({
    objectMode: true,
    read() {
      this.push(made < N ? { n: made++ } : null);
    },
  }),
  new Transform({
    objectMode: true,
    transform(item, _, done) {
      done(null, item);
    },
  }),
  new Writable({
    objectMode: true,
    write(_item, _, done) {
      seen++;
      done();
    },
  }),
  (error) => {
    if (error) throw error;
    console.log('done ' + seen);
  },
);
