const { Readable, Writable } = require('stream');

const sink = new Writable({ write: (chunk, encoding, done) => done() });
sink.on('error', (error) => console.log(`sink error ${error.code}`));
sink.on('close', () => console.log('sink close'));
sink.destroy();
sink.write('late', (error) => console.log(`written ${error.code}`));

const source = new Readable({ read() {} });
source.on('error', (error) => console.log(`source error ${error.message}`));
source.destroy(new Error('first'));
source.destroy(new Error('second'));

setImmediate(async () => {
  const idle = new Readable({ read() {} });
  setImmediate(() => idle.destroy());
  try {
    for await (const chunk of idle) console.log(chunk);
    console.log('loop ended');
  } catch (error) {
    console.log(`loop threw ${error.code}`);
  }
});
